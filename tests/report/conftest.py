import os
import shutil
from dataclasses import replace
from datetime import datetime

import polars as pl
import pytest

from swaymap.text.vocabulary import Vocabulary
from tests.influence.handmade import handmade, paper, random_model
from tests.report.hostile import HOSTILE

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="session")
def tangled():
    """Co-authors, cycles, mentions, votes and two accounts of one owner."""
    return random_model(1, people=14, papers=80)


@pytest.fixture(scope="session")
def hostile():
    """A chain of papers in which every id, name, title, address, attribute and word is an attack on some format."""
    documents = [
        paper(f"d{n}", [text], 2000 + n, title=text, text=text, url="javascript:alert(1)" if n % 2 else text)
        for n, text in enumerate(HOSTILE)
    ]
    ties = [(f"d{n}", f"d{n - 1}", None, [0.3, 0.2], 0.01) for n in range(1, len(HOSTILE))]
    model = handmade(documents, ties, [{"user": text, "name": text, "label": text} for text in HOSTILE])
    return replace(model, vocabulary=Vocabulary(pl.Series("word", HOSTILE[:6])), topic_names={1: HOSTILE[0]})


@pytest.fixture(scope="session")
def voters():
    """Items with no author, and a vote that followed a friend's."""
    votes = [{"user": user, "document": "item", "time": datetime(2020, 1, day)} for day, user in enumerate("abc", 1)]
    ties = [(1, None, "a", [0.5, 0.1], 0.1), (2, None, "b", [0.2, 0.2], 0.1)]
    return handmade([paper("item", [], title="An item"), paper("other", ["d"])], ties, actions=votes)


@pytest.fixture(scope="session")
def browser():
    missing = pytest.fail if os.environ.get("CI") else pytest.skip
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        missing("Browser tests need chromium on PATH.")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        missing("Browser tests need the playwright package.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*QUIET, "--disable-gpu"])


@pytest.fixture
def visit(browser):
    """Opens a report. The test fails if the page logs an error, opens a dialog or asks for anything but itself."""
    problems, pages = [], []

    def open_report(path, address="", **options):
        page = browser.new_page(offline=True, **{"viewport": {"width": 1300, "height": 900}} | options)
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("dialog", lambda dialog: (problems.append("dialog"), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or problems.append(request.url))
        page.goto(path.as_uri() + address)
        pages.append(page)
        return page

    yield open_report
    for page in pages:
        page.close()
    assert problems == []
