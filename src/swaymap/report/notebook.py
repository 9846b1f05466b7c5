"""How a model shows in a notebook."""

from html import escape

from swaymap.influence.arrays import largest_positive, ratio
from swaymap.influence.fitted import Fitted
from swaymap.influence.flow import Flow
from swaymap.influence.ranking import scores
from swaymap.influence.selection import select
from swaymap.influence.topics import labels
from swaymap.report.tables import CONTROLS
from swaymap.wording import counted

_TOPICS = 12
_LEADERS = 3


def summary(fitted: Fitted) -> str:
    """A table of the largest topics and their leaders, in the notebook's own colours and with no script."""
    network, sizes = fitted.network, fitted.topic_words.sum(axis=1)
    shares = ratio(sizes, sizes.sum())
    rows = [_row("", "All topics", "", _leaders(fitted, None))]
    for topic, label in enumerate(labels(fitted)[:_TOPICS]):
        width = 60 * ratio(shares, shares.max())[topic]
        bar = f'<span style="display:inline-block;height:8px;width:{width:.0f}px;background:#3d8fd1"></span>'
        rows.append(_row(str(topic), _text(label), f"{bar} {shares[topic]:.1%}", _leaders(fitted, topic)))
    more = f"The {_TOPICS} largest topics are shown. " if fitted.topic_count > _TOPICS else ""
    return (
        f"<p><strong>swaymap model</strong>: {counted(len(network.documents), 'documents')}, "
        f"{counted(len(network.users), 'people')}, {counted(fitted.topic_count, 'topics')}; "
        f"{fitted.influenced_share():.0%} of output is credited to a source.</p>"
        f"<table>{_row('Topic', 'Label', 'Size', 'Most influential', cell='th')}{''.join(rows)}</table>"
        f"<p>{more}Try <code>.rank()</code>, <code>.figure('map')</code> or <code>.report('report.html')</code>.</p>"
    )


def _leaders(fitted: Fitted, topic: int | None) -> str:
    best = largest_positive(scores(Flow(fitted, select(fitted, topic))).score, _LEADERS)
    return _text("; ".join(fitted.network.users["name"].gather(best)))


def _text(text: str) -> str:
    return escape(text.translate(str.maketrans(CONTROLS)))


def _row(*cells: str, cell: str = "td") -> str:
    return (
        '<tr class="tex2jax_ignore mathjax_ignore">'
        + "".join(f'<{cell} style="text-align:left">{text}</{cell}>' for text in cells)
        + "</tr>"
    )
