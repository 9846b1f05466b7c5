"""`concepts` and `spread`."""

import swaymap
from swaymap.cli.printing import show
from swaymap.cli.queries import Json, ModelFile
from swaymap.errors import SwaymapError


def concepts(model: ModelFile, /, *, top: int = 40, json: Json = False) -> None:
    """List the concepts of the model's tree that the documents use, commonest first.

    Args:
        top: How many to list.
    """
    fitted = swaymap.load(model)
    if "concepts" not in fitted.extras:
        raise SwaymapError(f"{model} has no concept tree. Fit it with --knowledge FILE, or ask about any word.")
    show(fitted.concepts().head(top), json)


def spread(model: ModelFile, concept: str, /, *, top: int = 20, json: Json = False) -> None:
    """List who used a concept first, and through whom it reached them.

    Args:
        concept: A concept of the model's tree, or any word or phrase.
        top: How many users to list.
    """
    found = swaymap.load(model).spread(concept, top)
    show(found if json else found.drop("user", "via"), json)
