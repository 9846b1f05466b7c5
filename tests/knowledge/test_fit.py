import numpy as np
import pytest

import swaymap
from swaymap.influence.concepts import find_concept
from tests.knowledge.planted import FIELDS, TREE, accuracy, planted

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def mean_accuracy(**options):
    runs = [(seed, *planted(seed)) for seed in range(5)]
    return np.mean([accuracy(swaymap.fit(n, topics=4, seed=s, threads=1, **options), fields) for s, n, fields in runs])


def test_the_tree_and_social_context_each_help_with_two_meanings():
    plain, tree, social = mean_accuracy(), mean_accuracy(knowledge=TREE), mean_accuracy(social=0.5)
    assert tree > plain + 0.15
    assert social > plain + 0.15
    assert mean_accuracy(knowledge=TREE, social=0.5) > tree + 0.02


def test_a_saved_model_knows_which_meaning_each_document_has(tmp_path):
    network, fields = planted(0)
    swaymap.fit(network, topics=4, knowledge=TREE, threads=1).save(tmp_path / "a.sway")
    model = swaymap.load(tmp_path / "a.sway")
    uses = np.stack([find_concept(model, f"field{field}").uses for field in range(FIELDS)], 1)
    is_ambiguous = network.documents["text"].str.contains("jaguar|python").to_numpy()
    assert (uses.argmax(1) == fields)[is_ambiguous].mean() > 0.9
    assert model.topic_names == {}


def test_threads_do_not_change_a_fit_with_a_tree():
    one, two = (swaymap.fit(planted(0)[0], topics=4, sweeps=20, knowledge=TREE, threads=n) for n in (1, 2))
    assert one.extras["senses"].equals(two.extras["senses"])


def test_headings_name_the_topics_that_hold_their_seed_words(tmp_path):
    simulation = swaymap.simulate(users=30, documents=400, topics=4, words=40)
    commonest = simulation.topic_words.sort("probability", descending=True).group_by("topic", maintain_order=True)
    seeds = {f"Seeded {topic}": part["word"][2:5].to_list() for (topic,), part in commonest if topic in (1, 3)}
    lines = [f"{heading}: {', '.join(words)}" for heading, words in seeds.items()]
    (tmp_path / "seeds.txt").write_text("\n".join([*lines, "Absent: unheard, the"]))
    with pytest.warns(UserWarning, match="5 of 11 terms never occur"):
        model = swaymap.fit(simulation.network, topics=4, knowledge=tmp_path / "seeds.txt", threads=1)
    assert sorted(model.topic_names.values()) == sorted(seeds)
    for topic, heading in model.topic_names.items():
        assert (model.topic_words[:, model.vocabulary.find(seeds[heading])].argmax(0) == topic).all()
