import random

import polars as pl
import pytest

from swaymap import SwaymapError, from_frames, read
from swaymap.readers.names import parse_names
from swaymap.readers.write import write_tables
from tests.readers import samples as s


def wos(*records):
    """Records as (authors, title, year, further lines)."""
    return "FN Web of Science\nVR 1.0\n" + "".join(
        f"PT J\nAF {authors}\nTI {title}\nPY {year}\n{more}\nUT W{n}\nER\n".replace("; ", "\n   ")
        for n, (authors, title, year, more) in enumerate(records)
    )


def test_every_source_of_the_same_papers_merges_into_one_network(save):
    names = ["wos", "scopus-2025", "openalex-lines", "lens", "semantic-scholar", "openalex-page"]
    paths = [save(s.SCHOLARLY[name], name) for name in names]
    for order in (paths, paths[::-1]):
        network = read(*order)
        assert sorted(network.documents["id"]) == [work["id"] for work in s.WORKS]
        assert network.links["weight"].to_list() == [1, 1, 1]
        assert sorted(network.users["name"]) == ["Ann Alpha", "Bo Beta", "Cy Gamma"]


def test_merged_records_keep_the_links_and_abstract_of_either(save):
    bare = [work | {"referenced_works": [], "abstract_inverted_index": None} for work in s.WORKS]
    network = read(save(s.lines(*bare), "a"), save(s.WOS, "b"))
    assert (len(network.documents), len(network.links)) == (3, 3)
    assert network.documents["text"][0].endswith("Water meets water.")
    assert network.notes["records merged by DOI"] == 2


def test_converted_tables_merge_with_a_later_export(save, tmp_path):
    write_tables(read(save(s.lines(*s.WORKS[:2]))), tmp_path / "tables")
    network = read(tmp_path / "tables", save(s.scopus(2023)))
    assert network.documents["id"].sort().to_list() == ["2-s2.0-3", s.WORKS[0]["id"], s.WORKS[1]["id"]]
    assert (network.links["weight"].to_list(), len(network.users)) == ([1, 1, 1], 3)


def test_different_papers_do_not_merge(save):
    shared_doi = wos(("Alpha, Ann", s.FIRST, 2010, "DI 10.5555/all"), ("Beta, Bo", s.SECOND, 2010, "DI 10.5555/all"))
    assert len(read(save(shared_doi)).documents) == 2
    other_doi = wos(("Alpha, Ann", s.FIRST, 2010, "DI 10.5555/other"))
    assert len(read(save(other_doi, "a"), save(s.lines(s.WORKS[0]), "b")).documents) == 2


@pytest.mark.parametrize(
    ("reference", "target"),
    [
        (f"Alpha A., {s.FIRST}, J. Tides, (2011)", "W0"),
        (f"Alpha A., {s.FIRST}, J. Tides, (1995)", None),
        (f"Other O., A chapter with a long title of its own, {s.FIRST}, (2010)", None),
        ("Beta B., Editorial, J. Tides, (2012)", "W1"),
        ("Other O., Editorial, J. Tides, (2012)", None),
        ("Beta B, 2012, J TIDES, V9, P55", "W1"),
        ("Other O, 2012, J TIDES, V9, P55", None),
        ("Alpha A, 2010, J TIDES, V7, P101, DOI 10.5555/another", None),
    ],
)
def test_what_a_reference_must_share_with_a_paper(save, reference, target):
    papers = [
        ("Alpha, Ann", s.FIRST, 2010, "VL 7\nBP 101\nDI 10.5555/p1"),
        ("Beta, Bo", "Editorial", 2012, "VL 9\nBP 55"),
    ]
    network = read(save(wos(*papers, ("Gamma, Cy", s.THIRD, 2015, f"CR {reference}"))))
    assert network.links["target"].to_list() == ([target] if target else [])


def test_an_ambiguous_reference_is_left_out_and_counted(save):
    twins = [("Alpha, Ann", title, 2010, "VL 7\nBP 101") for title in (s.FIRST, s.SECOND)]
    network = read(save(wos(*twins, ("Gamma, Cy", s.THIRD, 2015, "CR Alpha A, 2010, J TIDES, V7, P101"))))
    assert network.links.is_empty()
    assert network.notes["references that fit several documents, left out"] == 1


def test_planted_citations_come_back_whatever_key_they_carry(save):
    rng = random.Random(0)
    words = ["tidal", "mixing", "salinity", "storm", "coastal", "sediment", "lagoon", "estuary", "survey", "fronts"]
    titles = [" ".join(rng.sample(words, 7)) + f" {n}" for n in range(150)]
    planted = {(n, rng.randrange(n)) for n in range(1, 150) for _ in range(4)}

    def reference(n):
        return rng.choice(
            [
                f"Someone S, 1900, X, DOI 10.5555/P{n}",
                f"Name{n % 9} N., {titles[n].upper()}, J. Tides, ({2000 + n // 10})",
                f"NAME{n % 9} N, {2000 + n // 10}, J TIDES, V{n % 3 + 1}, P{n + 2}",
            ]
        )

    cited = [
        "\n   ".join([reference(t) for source, t in sorted(planted) if source == n] + ["Far F, 2001, X, V1, P2"])
        for n in range(150)
    ]
    papers = [
        (f"Name{n % 9}, Nia", titles[n], 2000 + n // 10, f"DI 10.5555/p{n}\nVL {n % 3 + 1}\nBP {n + 2}\nCR {cited[n]}")
        for n in range(150)
    ]
    assert set(read(save(wos(*papers))).links.select("source", "target").rows()) == {
        (f"W{a}", f"W{b}") for a, b in planted
    }


def test_spellings_of_a_name_share_a_key():
    for spellings in (
        ["Müller, Jo A.", "Jo A. Muller", "MULLER, JO A"],
        ["Doe, JA", "Doe J.A.", "DOE, J-A", "J. A. Doe, Jr."],
    ):
        assert parse_names(pl.Series(spellings))["key"].n_unique() == 1
    assert parse_names(pl.Series(["Doe, Jo", "Doe, J. O.", "王伟", "王芳"]))["key"].n_unique() == 4


@pytest.mark.parametrize(
    ("authors", "people"),
    [
        (["Doe, Jane A.", "Doe, JA", "Doe, Jane", "Doe, J"], 1),
        (["Doe, Jane", "Doe, John", "Doe, J"], 3),
        (["Doe, Jane A.", "Doe, Jane B.", "Doe, JB"], 2),
        (["Doe, Jian-Ping", "Doe, Jian"], 2),
        (["Doe, Jane; Doe, J"], 2),
        (["Doe, Jane; Roe, Kim", "Doe, John", "Doe, J; Roe, Kim"], 3),
        (["Doe, Jane; Roe, Kim", "Doe, John; Roe, Kim", "Doe, J; Roe, Kim"], 4),
        (["[Anonymous]", "[Anonymous]"], 0),
    ],
)
def test_short_names_join_only_the_one_person_they_fit(save, authors, people):
    assert len(read(save(wos(*((names, f"Title {n}", 2000, "") for n, names in enumerate(authors))))).users) == people


def test_orcids_tell_namesakes_apart(save):
    papers = [("Roe, Kim; Doe, Jane", f"Title {n}", 2000, f"OI Doe, J./0000-0000-0000-000{n}") for n in (1, 2)]
    assert sorted(read(save(wos(*papers))).users["name"]) == ["Jane Doe", "Jane Doe", "Kim Roe"]


def test_a_vosviewer_thesaurus_merges_renames_and_drops(save):
    thesaurus = save("label\treplace by\nbeta, b.\talpha, ann\ngamma, cy\nnobody, n\tsomebody, s\n", "thesaurus.txt")
    network = read(save(s.scopus(2023)), aliases=thesaurus)
    assert network.documents["authors"].to_list() == [["11"], ["11"], []]
    assert network.users.select("user", "name").rows() == [("11", "Ann Alpha")]
    assert network.notes["aliases that match nobody"] == 1


def test_aliases_reach_every_table_and_follow_chains():
    documents = pl.DataFrame({"id": ["d"], "text": ["x"], "authors": ["a;b"]})
    tables = {
        "actions": pl.DataFrame({"user": ["a"], "document": ["d"]}),
        "follows": pl.DataFrame({"user": ["z"], "friend": ["b"]}),
    }
    network = from_frames(documents, **tables, aliases={"a": "b", "b": "c"})
    assert (network.documents["authors"].to_list(), network.actions["user"][0], network.follows.row(0)) == (
        [["c"]],
        "c",
        ("z", "c"),
    )
    with pytest.raises(SwaymapError, match="circle"):
        from_frames(documents, aliases={"a": "b", "b": "a"})
