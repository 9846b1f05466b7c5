"""`concepts` and `spread`."""

import swaymap
from swaymap.cli.printing import show
from swaymap.cli.queries import Json, ModelFile, Top
from swaymap.errors import SwaymapError


def concepts(model: ModelFile, /, *, top: Top = 40, json: Json = False) -> None:
    """List the concepts of the model's tree that the documents use, commonest first."""
    fitted = swaymap.load(model)
    if "concepts" not in fitted.extras:
        raise SwaymapError(f"{model} has no concept tree. Fit it with --knowledge FILE, or ask about any word.")
    if top < 0:
        raise SwaymapError(f"The number of rows to list must be at least 1, not {top}.")
    show(fitted.concepts()[: top or None], json)


def spread(model: ModelFile, concept: str, /, *, top: Top = 20, json: Json = False) -> None:
    """List who used a concept first, and through whom it reached them.

    Args:
        concept: A concept of the model's tree, or any word or phrase.
    """
    found = swaymap.load(model).spread(concept, top or None)
    show(found if json else found.drop("user", "via"), json)
