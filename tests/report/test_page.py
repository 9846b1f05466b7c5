"""The report in headless Chromium. `visit` fails a test on any console message or network request."""

import re
from datetime import datetime

import pytest

from swaymap.cli.app import main
from swaymap.report import content
from tests.influence.handmade import handmade, paper, random_model
from tests.report.hostile import HOSTILE

PHRASE = "galaxy"
PHONE = {"width": 360, "height": 740}
# Follows every link to every view, and reports what is wrong with any of them.
CRAWL = """(most) => {
  const seen = new Set(["#/"]), faults = [], views = {};
  for (const hash of seen) {
    const name = hash.split("?")[0];
    if ((views[name] = (views[name] ?? 0) + 1) > most) continue;
    history.replaceState(null, "", hash);
    draw();
    const view = document.getElementById("view");
    if (/Not in this report|undefined|NaN|\\bnull\\b|\\[object/.test(view.innerHTML)) faults.push(`broken ${hash}`);
    if (document.documentElement.scrollWidth > innerWidth) faults.push(`too wide ${hash}`);
    if (view.querySelector("script, img") || window.hacked) faults.push(`markup ${hash}`);
    const boxes = [...view.querySelectorAll(".node")].map((node) => node.getBBox());
    const touch = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
    if (boxes.some((a, at) => boxes.slice(at + 1).some((b) => touch(a, b)))) faults.push(`labels collide ${hash}`);
    for (const link of document.querySelectorAll("a")) {
      const href = link.getAttribute("href");
      if (href.startsWith("#")) seen.add(href);
      else if (!href.startsWith("https://")) faults.push(`address ${href}`);
    }
  }
  return { faults, views: Object.keys(views) };
}"""


@pytest.fixture(scope="module")
def report(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    model.save(folder / "field.sway")
    main(["report", str(folder / "field.sway"), "-o", str(folder / "field.html"), "--concept", PHRASE])
    return folder / "field.html"


def shows(page, heading):
    page.get_by_role("heading", level=1, name=heading).wait_for(timeout=10_000)


def test_search_person_evidence_and_back(visit, report, model):
    page, leader = visit(report), model.rank().row(0, named=True)
    shows(page, "field")
    page.keyboard.press("/")
    page.keyboard.type(leader["name"].upper())
    page.keyboard.press("Enter")
    shows(page, leader["name"])
    assert "#1" in page.locator(".stats").inner_text()

    page.locator("section", has=page.get_by_role("heading", name="Shaped", exact=True)).locator(".why").first.click()
    shows(page, f"{leader['name']} → ")
    follower = page.locator("h1 a").last.inner_text()
    strongest = model.explain(leader["user"], follower).documents.row(0, named=True)
    shown = page.locator(".tie").first.inner_text()
    assert all(text in shown for text in (strongest["title"], strongest["source_title"], *strongest["words"]))

    page.go_back()
    shows(page, re.compile(f"^{leader['name']}$"))
    page.go_back()
    shows(page, "field")


def test_a_topic_can_be_switched_and_narrowed_and_its_address_reopened(visit, report, model):
    page = visit(report)
    page.locator(".topics h3").nth(1).click()
    shows(page, model.topics()["label"][1])
    names = page.locator(".split .ranked a")
    assert names.all_inner_texts()[:5] == model.rank(1, top=5)["name"].to_list()

    page.get_by_role("link", name="Documents", exact=True).click()
    page.get_by_text("Most influential documents").wait_for()
    assert names.first.inner_text() == model.rank(1, of="documents", top=1)["title"].item()

    since = page.get_by_label("From").locator("option").last.inner_text()
    page.get_by_label("From").select_option(label=since)
    page.get_by_text(f"Direct influence, {since}").wait_for()
    late = model.rank(1, of="documents", since=datetime.strptime(since, "%b %Y")).sort("direct", descending=True)[
        "title"
    ][0]
    assert names.first.inner_text() == late
    again = visit(report, "#" + page.url.partition("#")[2])
    assert again.locator("main").inner_text() == page.locator("main").inner_text()


def test_the_keyboard_reaches_an_indirect_arrow_and_its_evidence(visit, report):
    page = visit(report, "#/topic?id=0")
    page.get_by_role("link", name="Indirect", exact=True).press("Enter")
    page.locator(".map.indirect").wait_for()
    for _ in range(3):  # the switch keeps the focus, and only the two period menus come between
        page.keyboard.press("Tab")
    assert page.locator(".node.lit").count() == 2
    page.keyboard.press("Enter")
    page.get_by_role("link", name="evidence").first.press("Enter")
    page.locator(".tie").first.wait_for()


def test_back_returns_to_the_place_that_was_left(visit, report):
    page = visit(report)
    card = page.locator(".topics h3").last
    card.scroll_into_view_if_needed()
    left = page.evaluate("scrollY")
    card.click()
    page.get_by_text("Typical documents").wait_for()
    assert page.evaluate("scrollY") == 0 < left
    page.go_back()
    shows(page, "field")
    assert page.evaluate("scrollY") == left


def test_the_theme_follows_the_system_and_the_button(visit, report):
    page, red = visit(report, color_scheme="dark"), "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)"
    assert page.evaluate(red) < 50
    page.get_by_role("button", name="light and dark").click()
    assert page.evaluate(red) > 200


@pytest.mark.parametrize(
    "address", ["#/constructor", "#/topic?id=99", "#/person?id=nobody", "#/paths?topic=99", "#/link"]
)
def test_a_wrong_address_says_so(visit, report, address):
    shows(visit(report, address), "Not in this report")


@pytest.mark.parametrize("options", [{}, {"viewport": PHONE}])
def test_every_link_leads_to_a_whole_view(visit, tangled, tmp_path, options):
    found = visit(tangled.report(tmp_path / "report.html"), **options).evaluate(CRAWL, 14)
    assert found["faults"] == []
    assert {f"#/{view}" for view in ("topic", "person", "evidence", "link", "paths", "document", "method")} <= {
        *found["views"]
    }


def test_hostile_text_stays_text(visit, hostile, tmp_path):
    path = hostile.report(tmp_path / "report.html", title=HOSTILE[0] + HOSTILE[4])
    assert not re.search("[\x1b\x07\x9b]", path.read_text("utf-8"))
    page = visit(path)
    assert {HOSTILE[0], HOSTILE[1], HOSTILE[2]} <= set(page.locator(".split .ranked a").all_inner_texts())
    assert page.evaluate(CRAWL, 12)["faults"] == []


def test_unusual_networks_have_whole_views(visit, voters, tangled, tmp_path, monkeypatch):
    undated = [paper("x", "a", None, url="https://example.org/x"), paper("y", "b", None)]
    paths = [
        voters.report(tmp_path / "votes.html"),
        tangled.report(tmp_path / "shared.html", pseudonyms=True),
        handmade(undated, [("y", "x", None, [0.2, 0.1], 0.1)]).report(tmp_path / "undated.html"),
        handmade([paper("x", ""), paper("y", "a")], [("y", "x", None, [0, 0], 0)]).report(tmp_path / "none.html"),
    ]
    monkeypatch.setattr(content, "MOST_BYTES", 180_000)
    paths.append(random_model(0, people=300, papers=400).report(tmp_path / "cut.html"))
    for path in paths:
        assert visit(path).evaluate(CRAWL, 5)["faults"] == [], path.name
    assert "this topic has no map" in visit(paths[-1], "#/topic?id=1").locator("main").inner_text()


def test_a_concept_shows_who_used_it_first(visit, report, model):
    page = visit(report)
    page.get_by_role("link", name="Concepts").click()
    page.get_by_role("heading", name=PHRASE).click()
    shows(page, PHRASE)
    first = page.locator("section", has_text="First to use it").locator("li > span.clip > a")
    assert first.all_inner_texts() == model.spread(PHRASE, top=12)["name"].to_list()
    page.locator(".arrow").first.press("Enter")
    page.locator(".tie").first.wait_for()
