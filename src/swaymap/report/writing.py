"""One HTML file from the page's parts and a model's data."""

import base64
import hashlib
import html
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from string import Template

from swaymap.errors import SwaymapError
from swaymap.files import PathLike, replacing
from swaymap.influence.fitted import Fitted
from swaymap.report.content import page_data
from swaymap.report.pseudonyms import pseudonymised
from swaymap.report.tables import CONTROLS

STYLES = ("base", "parts")
SCRIPTS = (
    "elements",
    "data",
    "charts",
    "map",
    "board",
    "overview",
    "topic",
    "person",
    "evidence",
    "document",
    "concept",
    "method",
    "search",
    "app",
)


def write_report(fitted: Fitted, path: PathLike, title: str | None, pseudonyms: bool, concepts: Sequence[str]) -> Path:
    if pseudonyms and concepts:
        raise SwaymapError("Concepts can hold names, so they are not available under pseudonyms.")
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise SwaymapError(f"A report is a web page, so the name {path} must end in .html.")
    title = (title or "Influence report").translate(str.maketrans(CONTROLS))
    style = "\n".join(_part(f"{name}.css") for name in STYLES)
    script = '"use strict";\n' + "\n".join(_part(f"{name}.js") for name in SCRIPTS)
    # Only this very script and style may run, and nothing may be fetched.
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    with replacing(path) as scratch:
        data = page_data(pseudonymised(fitted) if pseudonyms else fitted, title, pseudonyms, concepts)
        page = Template(_part("page.html")).substitute(
            title=html.escape(title), policy=policy, style=style, script=script, data=data
        )
        scratch.write_bytes(page.encode())
    return Path(path)


def _part(name: str) -> str:
    return (files("swaymap.report") / "page" / name).read_text("utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
