"""Who influences whom, on which topic."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Imported on first use, so that a command pays only for the libraries that it needs.
_HOMES = {
    "SwaymapError": "errors",
    "Network": "network.network",
    "simulate": "network.simulate",
    "simulate_votes": "network.simulate_votes",
    "read": "readers.read",
    "from_frames": "readers.read",
    "scan": "readers.scan",
    "fetch_openalex": "readers.fetch",
    "read_knowledge": "knowledge.read",
    "fit": "model.fit",
    "fit_to_file": "model.fit",
    "Model": "model.model",
    "load": "model.model",
    "evaluate": "evaluation.forecast",
    "evaluate_links": "evaluation.links",
    "Tagger": "entities.tagger",
    "train_tagger": "model.tagging",
    "load_tagger": "entities.tagger",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'swaymap' has no attribute {name!r}")
    return getattr(import_module(f"swaymap.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
