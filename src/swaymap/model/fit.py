"""From a network to a fitted model."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from swaymap.errors import SwaymapError
from swaymap.files import PathLike
from swaymap.model.job import Job
from swaymap.model.model import Model
from swaymap.model.options import CHECKPOINT_SECONDS
from swaymap.model.schedule import Progress
from swaymap.network.network import Network
from swaymap.readers.scan import beside
from swaymap.readers.stored import Scan
from swaymap.sampler.chain import Shortcuts


class Summary(NamedTuple):
    """Of a saved model: its `settings`, its `diagnostics`, and what its `influenced_share()` gives."""

    settings: dict[str, Any]
    diagnostics: dict[str, Any]
    influenced_share: float


def fit(
    network: Network,
    *,
    topics: int | None = None,
    sweeps: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    model: str = "sway",
    knowledge: Any = None,
    feedback: Any = None,
    stop_words: Iterable[str] | None = None,
    social: float = 0.0,
    cluster: Any = None,
    shared_folder: PathLike | None = None,
    checkpoint: PathLike | None = None,
    checkpoint_every: float = CHECKPOINT_SECONDS,
    topical_choice: bool = True,
    shortcuts: Shortcuts | None = None,
    progress: Progress | None = None,
) -> Model:
    """Learn the topics of a network, and how much of each document or action came from each of its sources.

    The same network, options and seed give the same model on any number of threads. A network without ties gives
    topics alone.

    Args:
        network: From `swaymap.read` or `swaymap.from_frames`.
        topics: How many. By default they are chosen from the data, and `diagnostics["ladder"]` shows how.
        sweeps: Passes over all tokens, those spent on choosing the number of topics included. By default the chain
            runs until it converges, and is then averaged.
        seed: Of all the chain's random numbers.
        threads: By default, one for each core that this process may use.
        model: "sway", or "paper" for the model of Liu et al. (2010).
        knowledge: A concept tree to guide the topics: whatever `swaymap.read_knowledge` takes or gives.
        feedback: A file or frame of links that you judge influential or not: `source`, `target`, and `label`, which
            is yes or no, or 1 or 0. The marks act as priors.
        stop_words: Words or phrases to leave out, besides the built-in ones.
        social: The weight, in an author's interests, of the interests of those whom they follow or link to.
        cluster: Where to sample the default model: a Dask scheduler's address, a Dask client or cluster, or "local"
            to start a process for each of `threads`, and at least two.
        shared_folder: The folder of Parquet tables that `network` was read from. Workers that can see it read their
            texts there, and the others are sent them.
        checkpoint: A file to keep the chain's state in. The same fit resumes from it, and ends as an unbroken one
            would. It is yours to delete once the model is saved.
        checkpoint_every: The least number of seconds between checkpoints.
        topical_choice: If false, the paper's model chooses influencers regardless of topic, as Dietz et al. (2007) do.
        shortcuts: How stale the sampler's counts may get; for testing its approximations.
        progress: Called with a label, the steps done and their total.

    Raises:
        SwaymapError: Before any sampling, for a bad option, documents with no words, or too little memory.

    Example:
        >>> import swaymap
        >>> swaymap.fit(swaymap.simulate().network, topics=6, sweeps=40).topic_count
        6
    """
    if not isinstance(network, Network):
        raise SwaymapError("`fit` takes a Network. Make one with `swaymap.read` or `swaymap.from_frames`.")
    return _job(
        network,
        topics=topics,
        sweeps=sweeps,
        seed=seed,
        threads=threads,
        model=model,
        knowledge=knowledge,
        feedback=feedback,
        stop_words=stop_words,
        social=social,
        cluster=cluster,
        shared_folder=shared_folder,
        checkpoint=checkpoint,
        checkpoint_every=checkpoint_every,
        topical_choice=topical_choice,
        shortcuts=shortcuts,
        progress=progress,
    ).model()


def fit_to_file(network: Network | Scan, output: PathLike, **options: Any) -> Summary:
    """Save the model that `swaymap.fit(network, **options)` would return, with any options of `fit`.

    With `cluster`, the documents' word counts go from the workers to the file a part at a time. If `network` comes from
    `swaymap.scan`, so do the texts from their folder, and this process never holds them all.
    """
    if not isinstance(network, Network | Scan):
        raise SwaymapError("`fit_to_file` takes what `swaymap.scan`, `swaymap.read` or `swaymap.from_frames` gives.")
    options = dict(fit.__kwdefaults__ or {}) | options
    if options["cluster"] is None:
        model = _job(network, **options).model()
        model.save(output)
    else:
        model = _job(network, **options).save_from_cluster(output)
    return Summary(model.settings, model.diagnostics, model.influenced_share())


def _job(network: Network | Scan, *, shared_folder: PathLike | None, **options: Any) -> Job:
    if isinstance(network, Network):
        network = Scan(network) if options["cluster"] is None else beside(network, shared_folder)
    return Job(network, **options)
