"""The commands that ask how far influence spreads."""

from typing import Annotated, Literal

from cyclopts import Parameter

import swaymap
from swaymap.cli.printing import note, show
from swaymap.cli.queries import Json, ModelFile, announce_topic
from swaymap.wording import agreeing

RESPONSES = {
    "links": "a document so many links downstream is to be on the same topic",
    "friends": "a follower's writing is to be on the same topic",
    "actions": "a follower is to act on the same item",
}


def lift(
    model: ModelFile,
    /,
    *,
    topic: str | None = None,
    by_topic: bool = False,
    degrees: int = 4,
    on: Literal["links", "friends", "actions"] | None = None,
    days: float | None = None,
    events: int = 8000,
    seed: int = 0,
    json: Json = False,
) -> None:
    """Measure how much likelier people are to do what someone 1 to 4 ties away has just done.

    Args:
        topic: A topic's number, or words that describe it.
        by_topic: List every topic after the overall result.
        degrees: How many ties away to look.
        on: Follow topics along links or among friends, or actions on one item. By default, what suits the data.
        days: How soon a response must come. By default, any time for links, and else about the median delay.
        events: The most documents or actions to start from.
        seed: Decides which of them are sampled.
    """
    table = swaymap.load(model).lift(
        topic, by_topic=by_topic, degrees=degrees, on=on, days=days, events=events, seed=seed
    )
    if json:
        show(table, json=True)
        return
    for part in table.partition_by("topic"):
        number, label = part["topic"][0], part["label"][0]
        title = "All topics" if number is None else f"Topic {number}: {label}"
        show(
            part.drop("topic", "label", "on", "days"), title=f"\n{title}" if by_topic and number is not None else title
        )
    window = table["days"][0]
    note(
        f"\nLift is how much likelier than the baseline {RESPONSES[table['on'][0]]}"
        f"{'' if window is None else f' within {_duration(window)}'}.\n"
        "Likeness can explain the part that is left with shuffled times. Only the excess points to influence."
    )


def seeds(
    model: ModelFile,
    /,
    *,
    topic: str | None = None,
    k: Annotated[int, Parameter(name=["-k", "--count"])] = 10,
    spread: Literal["threshold", "cascade"] = "threshold",
    seed: int = 0,
    json: Json = False,
) -> None:
    """Choose the users who together reach the most people.

    Args:
        topic: A topic's number, or words that describe it.
        k: How many users to choose.
        spread: Linear threshold or independent cascade.
        seed: The same seed gives the same choice.
    """
    fitted = swaymap.load(model)
    table = fitted.seeds(announce_topic(fitted, topic), k, spread=spread, seed=seed)
    if json:
        show(table, json=True)
        return
    show(table.drop("guarantee", *["name"] * table["name"].equals(table["user"])))
    note(
        f"\nTogether they reach about {table['reach'][-1]:,.0f} of {len(fitted.network.users):,} users, themselves "
        f"included. With 99% confidence, that is at least {int(100 * table['guarantee'][0])}% of what any {k} can."
    )


def _duration(days: float) -> str:
    for unit, length in (("years", 365.25), ("days", 1), ("hours", 1 / 24)):
        if days >= 2 * length:
            return f"{days / length:.3g} {unit}"
    minutes = f"{days * 24 * 60:.3g}"
    return f"{minutes} {agreeing(float(minutes), 'minutes')}"
