"""Requests to the OpenAlex API: patient with faults, within the budget, and silent about the key."""

import hashlib
import http.client
import json
import re
import time
import urllib.error
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.message import Message
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

from swaymap import __version__
from swaymap.errors import SwaymapError
from swaymap.files import replacing
from swaymap.readers import limits

ADDRESS = "https://api.openalex.org"
KEY_VARIABLE = "OPENALEX_API_KEY"
_ATTEMPTS = 6
_TIMEOUT = 30
_LONGEST_WAIT = 120  # seconds; a server that asks for more is waiting for midnight
_PAUSE = 0.02  # between requests: half of the 100 a second that are allowed
_LOOPBACK = ("127.0.0.1", "::1", "localhost")


class BudgetSpentError(SwaymapError):
    """No more requests may be made now."""


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """Lists of works are never redirected, and a redirect would carry the key to another host."""

    def redirect_request(self, *_: Any) -> None:
        return None


@dataclass
class Client:
    """Each answer is kept as a file in `cache`, so a second run asks only for what the first did not get."""

    cache: Path
    address: str = ADDRESS
    key: str | None = field(default=None, repr=False)
    max_cost: float = 1.0
    cost: float = 0.0
    _budget_left: bool = True

    def __post_init__(self) -> None:
        if not re.fullmatch(r"https?://(\[::1\]|[\w.-]+)(:\d{1,5})?[\w./-]*", self.address, re.ASCII):
            raise SwaymapError(f"The API's address must look like {ADDRESS}.")
        if self.key and not re.fullmatch(r"[!-~]+", self.key):
            raise SwaymapError("The OpenAlex key holds a space or an unusual character. Copy it again.")
        parts = urlsplit(self.address)
        if self.key and parts.scheme == "http" and parts.hostname not in _LOOPBACK:
            raise SwaymapError("The key is sent only to an https address.")

    def page(self, entity: str, parameters: Mapping[str, Any]) -> tuple[Path, dict[str, Any]]:
        """One page of a list, and the file that holds it."""
        url = f"{self.address.rstrip('/')}/{entity}?{urlencode(parameters)}"
        name = hashlib.sha256(url.encode()).hexdigest()[:20]
        path = self.cache / (f"{name}.json" if entity == "works" else f".{name}.json")  # only works are input
        if path.exists() and (page := _as_page(path.read_bytes())):
            return path, page
        page = self._request(url)
        meta = {name: page["meta"].get(name) for name in ("count", "next_cursor")}  # the rest may echo the request
        with replacing(path) as scratch:
            scratch.write_text(json.dumps({"meta": meta, "results": page["results"]}))
        return path, page

    def _request(self, url: str) -> dict[str, Any]:
        if self.cost >= self.max_cost:
            raise BudgetSpentError(f"The requests have cost ${self.cost:.4f}, which reaches --max-cost.")
        if not self._budget_left:
            raise self._spent()
        wait = _PAUSE
        for attempt in range(_ATTEMPTS):
            time.sleep(wait)
            status, headers, body = self._send(url)
            self._budget_left = _number(headers.get("X-RateLimit-Remaining"), 1) > 0
            if status == 200 and (page := _as_page(body)):
                self.cost += _number(page["meta"].get("cost_usd"), 0)
                return page
            problem = self._problem(status, body)
            wait = max(2**attempt, _number(headers.get("Retry-After"), 0))
            if status == 429 and (not self._budget_left or wait > _LONGEST_WAIT):
                raise self._spent()
            if status not in (0, 200, 408, 429) and status < 500:
                hint = f" Check the key in {KEY_VARIABLE}." if status in (401, 403) else ""
                raise SwaymapError(f"OpenAlex refused the request: {problem}.{hint}")
            wait = min(wait, _LONGEST_WAIT)
        if status == 429:
            raise self._spent()
        raise SwaymapError(f"OpenAlex failed {_ATTEMPTS} times: {problem}. Run the same command again to resume.")

    def _send(self, url: str) -> tuple[int, Message, bytes]:
        """Status 0 stands for no answer, with the reason as the body."""
        headers = {"User-Agent": f"swaymap/{__version__}"} | (
            {"Authorization": f"Bearer {self.key}"} if self.key else {}
        )
        try:
            try:
                answer = urllib.request.build_opener(_NoRedirects).open(
                    urllib.request.Request(url, None, headers), timeout=_TIMEOUT
                )
            except urllib.error.HTTPError as refusal:
                answer = refusal
            with answer:
                return answer.status, answer.headers, answer.read(limits.RECORD_BYTES)
        except (OSError, OverflowError, http.client.HTTPException) as error:
            return 0, Message(), str(getattr(error, "reason", error)).encode()

    def _problem(self, status: int, body: bytes) -> str:
        text = body[:10_000].decode(errors="replace")
        if status:
            message = re.search(r'"message":\s*"((?:[^"\\]|\\.)*)"', text)
            text = (
                "its answer is no list of results"
                if status == 200
                else f"HTTP {status} {message[1] if message else ''}"
            )
        return (text.replace(self.key, "[key]") if self.key else text)[:300].strip(" .")

    def _spent(self) -> BudgetSpentError:
        hint = "" if self.key else f" A free key, set as {KEY_VARIABLE}, gives a larger one."
        return BudgetSpentError(f"Today's OpenAlex budget is spent. It is renewed at midnight UTC.{hint}")


def _as_page(body: bytes) -> dict[str, Any] | None:
    try:
        page = json.loads(body)
        is_page = isinstance(page["meta"], dict) and all(isinstance(item["id"], str) for item in page["results"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return page if is_page else None


def _number(value: Any, default: float) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return default
