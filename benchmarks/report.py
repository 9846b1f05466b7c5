"""The report of hepth: how long it takes to write, to open and to answer a click, and how large it is."""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import swaymap
from benchmarks.timing import run_swaymap

# What a reader clicks, in order. Each is timed from the click until the new view has been painted.
CLICKS = {
    "topic": ".topics a",
    "indirect": "[data-control=influence-indirect]",
    "documents": "[data-control=of-documents]",
    "people": "[data-control=of-users]",
    "person": ".ranked a",
    "evidence": "a.why",
    "method": "nav a:last-child",
    "overview": "nav a",
}
_PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
_CLICK = f"""async (selector) => {{
  const start = performance.now();
  const drawn = new Promise((done) => addEventListener("hashchange", done, {{ once: true }}));
  document.querySelector(selector).click();
  await drawn;
  await {_PAINTED};
  return performance.now() - start;
}}"""
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
_VISITS = 3


def speed(corpora: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        swaymap.fit(swaymap.read(corpora / "hepth")).save(model := Path(folder) / "hepth.sway")
        measure(model)


def measure(model: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "report.html"
        print(f"swaymap report: {run_swaymap('report', model, '-o', page)}; {page.stat().st_size / 1e6:.1f} MB")
        if not (chromium := shutil.which("chromium")):
            print("Opening and clicking are not measured: there is no chromium on PATH.")
            return
        visits = [_visit(chromium, page) for _ in range(_VISITS)]
    for step in visits[0]:
        print(f"{step:>10}: {statistics.median(visit[step] for visit in visits):5.0f} ms (median of {_VISITS} visits)")


def _visit(chromium: str, report: Path) -> dict[str, float]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
        page = browser.new_page(offline=True, viewport={"width": 1360, "height": 900})
        page.goto(report.as_uri())
        opened = page.evaluate(f"{_PAINTED}.then(() => performance.now())")
        return {"open": opened} | {name: page.evaluate(_CLICK, selector) for name, selector in CLICKS.items()}


if __name__ == "__main__":
    measure(Path(sys.argv[1]))
