"""The whole job, on a network whose truth is known."""

import shlex
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import swaymap
from swaymap.cli.printing import progress, say, show

TOPICS, LEADERS = 6, 8


def demo(*, output: Annotated[Path, Parameter(name=["--output", "-o"])] = Path("swaymap-demo"), seed: int = 0) -> None:
    """Simulate a network with known influence, fit it, and report what was found.

    Args:
        output: The folder for demo.sway and demo.html.
        seed: Another seed gives another network.
    """
    import polars as pl

    from swaymap.evaluation.recovery import recovery

    simulation = swaymap.simulate(topics=TOPICS, seed=seed)
    network = simulation.network
    say(
        f"This network is simulated: {len(network.users)} made-up users, {len(network.documents):,} documents and "
        f"{len(network.links):,} links.\nEach user links equally often to real sources, to look-alikes who only share "
        "their interests, and to strangers.\nThe fit is not told which is which.\n"
    )
    with progress() as advance:
        model = swaymap.fit(network, topics=TOPICS, seed=seed, progress=advance)
    saved, page = output / "demo.sway", output / "demo.html"
    model.save(saved)

    show(model.topics(words=6).select("topic", "size", "words"), title="\nTopics")
    planted = simulation.leaders.with_row_index("planted rank", 1).drop("score")
    leaders = model.rank(top=LEADERS).join(planted, "user", maintain_order="left")
    show(leaders.select("rank", "name", "score", "low", "high", "links", "planted rank"), title="\nMost influential")
    found = recovery(simulation, model).select(
        "method", pl.col("look_alikes").alias("from look-alikes"), pl.col("strangers").alias("from strangers")
    )
    show(found, title="\nTelling real sources apart (AUC: 0.5 is chance, 1 is perfect)")

    model.report(page, title="A simulated network")
    leader, path = leaders["user"][0], shlex.quote(str(saved))
    follower = model.influenced(leader, top=1)["user"][0]
    say(
        f"\nThe model is in {saved}. Open {page} in a browser, or try:\n"
        f"  swaymap rank {path} --topic galaxy\n"
        f"  swaymap explain {path} {leader} {follower}\n"
        f"  swaymap seeds {path} --topic recipe -k 3\n"
        "Then fit your own data:\n"
        "  swaymap fit YOUR-FILES -o my.sway"
    )
