import polars as pl
import pytest
import xlsxwriter

from swaymap.errors import SwaymapError
from swaymap.knowledge.read import read_knowledge

PAIRS = {("animal/cat", "jaguar"), ("animal/cat", "snow leopard"), ("car", "jaguar"), ("car", "coupé")}
NAMES = {("animal", "animal"), ("animal/cat", "cat"), ("car", "car")}
TURTLE = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <urn:x:> .
:scheme a skos:ConceptScheme ; skos:prefLabel "Things" .
:1 skos:prefLabel "animal" ; skos:narrower :2 .
:2 skos:prefLabel "cat"@en ; skos:altLabel "jaguar", "snow leopard" .
:3 skos:prefLabel "car"@en, "coupé"@fr ; skos:hiddenLabel "jaguar" .
"""
XML = """<?xml version="1.0" encoding="{encoding}"?>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:s="http://www.w3.org/2004/02/skos/core#">
<s:Concept rdf:about="#1"><s:prefLabel>animal</s:prefLabel></s:Concept>
<s:Concept rdf:about="#2"><s:prefLabel>cat</s:prefLabel><s:broader rdf:resource="#1"/>
<s:altLabel>jaguar</s:altLabel><s:altLabel>snow leopard</s:altLabel></s:Concept>
<s:Concept rdf:about="#3"><s:prefLabel>car</s:prefLabel><s:altLabel>jaguar</s:altLabel><s:altLabel>coupé</s:altLabel>
</s:Concept></rdf:RDF>"""


def pairs(knowledge):
    return set(zip(knowledge.concepts["path"].gather(knowledge.terms["concept"]), knowledge.terms["term"], strict=True))


@pytest.fixture
def read_text(tmp_path):
    def read(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_knowledge(tmp_path / name)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", "animal/cat\tjaguar\nanimal/cat\tsnow leopard\n\ncar\tjaguar\ncar\tcoupé\n"),
        ("a.txt", "# a remark\r\nanimal / cat\tjaguar\tsnow leopard\r\ncar\tjaguar\tcoupé\r\n"),
        ("a.csv", 'animal/cat,jaguar,"snow leopard"\ncar,jaguar,coupé\n'),
        ("a.txt", '"animal/cat"\t"jaguar"\t"snow leopard"\n"car"\t"jaguar"\t"coupé"\n'),
        ("a.csv", "concept,term,\nanimal/cat,jaguar,snow leopard\nconcept,term,\ncar,jaguar,coupé\n"),
        ("a.csv", "Topic,Term 1,Term 2\nanimal/cat,jaguar,snow leopard\ncar,jaguar,coupé\n"),
        ("a.csv", "Topic,Keywords\nanimal/cat,jaguar; snow leopard\ncar,jaguar; coupé\n"),
        ("a.tsv", "animal/cat,jaguar,snow leopard\ncar,jaguar,coupé\n"),
        (
            "a.csv",
            "My tree\nTerm;Note;Concept\njaguar;x;animal/cat\nsnow leopard;;animal/cat\n;;\njaguar;;car\ncoupé;;car",
        ),
    ],
)
def test_paths_as_people_save_them(read_text, name, text, encoding):
    assert pairs(read_text(name, text, encoding)) == PAIRS


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "animal\n  cat\n    jaguar\n    snow leopard\ncar\n  jaguar, coupé\n"),
        ("a.txt", "animal\n\tcat: jaguar; snow leopard\n\ncar:\njaguar\ncoupé\n"),
        ("a.md", "# My tree\n## animal\n### cat\n- jaguar\n- snow leopard\n## car\n1. jaguar\n2. coupé\n"),
        ("a.yaml", "animal:\n  cat:\n    - jaguar\n    - snow leopard\ncar: [jaguar, coupé]\n"),
        ("a.ttl", TURTLE),
        ("a.rdf", XML.format(encoding="utf-8")),
    ],
)
def test_outlines_and_skos_count_names_as_terms(read_text, name, text):
    assert pairs(read_text(name, text)) == PAIRS | NAMES


@pytest.mark.parametrize("header", [["Concept", "Term"], ["Concept", "Term", "Synonym"]])
def test_a_workbook_gives_the_terms_of_all_its_columns(tmp_path, header):
    rows = [["My tree"], [], header, ["animal/cat", "jaguar", "snow leopard"], ["car", "jaguar", "coupé"]]
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write_row(0, 0, ["About", "this tree"])
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    assert pairs(read_knowledge(tmp_path / "a.xlsx")) == PAIRS


def test_xml_in_another_encoding(read_text):
    assert pairs(read_text("a.rdf", XML.format(encoding="utf-16"), "utf-16")) == PAIRS | NAMES


def test_mappings_and_frames():
    assert pairs(read_knowledge({"animal/cat": ["jaguar", "snow leopard"], "car": ["jaguar", "coupé"]})) == PAIRS
    assert pairs(read_knowledge(pl.DataFrame(list(PAIRS), ["Concept", "Term"], orient="row"))) == PAIRS


def test_a_concept_with_two_parents_rolls_up_to_both(read_text):
    knowledge = read_text("a.ttl", TURTLE + ":2 skos:broader :3 .")
    labels = knowledge.concepts["label"]
    assert set(labels.filter(knowledge.ancestry.toarray()[labels.index_of("cat")] == 1)) == {"cat", "animal", "car"}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tsv", "a/b\tx\na/c\n", "a.tsv, line 2: expected a concept path and then a term"),
        ("a.tsv", "a/b\tx\n\na//c\ty\n", "line 3: a concept in the path"),
        ("a.txt", "animal/cat jaguar\n", "line 1: expected a tab"),
        ("a.txt", "a\n    b\n  c\n", "line 3: the indentation"),
        ("a.txt", "\n", "holds no terms"),
        ("a.txt", "".join(" " * n + "x\n" for n in range(200)), "levels deep"),
        ("a.tsv", "x/" * 200 + "\ty", "levels deep"),
        ("a.ttl", TURTLE + ":1 skos:broader :2 .", "cycle.*animal > cat"),
        ("a.ttl", TURTLE + ":1 skos:broader :1 .", "cycle.*animal > animal"),
        ("a.ttl", TURTLE + "oops oops", "not valid SKOS.*line 6"),
        ("a.rdf", '<!DOCTYPE r [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><r/>', "expand to any size"),
    ],
)
def test_mistakes_are_named(read_text, name, text, message):
    with pytest.raises(SwaymapError, match=message):
        read_text(name, text)


def test_a_missing_file(tmp_path):
    with pytest.raises(SwaymapError, match=r"Cannot read .*none\.tsv"):
        read_knowledge(tmp_path / "none.tsv")
