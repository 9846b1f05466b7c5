"""Concept schemes in SKOS."""

import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from typing import Any

from swaymap.errors import SwaymapError
from swaymap.knowledge.tree import Knowledge, TreeBuilder

FORMATS = {
    ".ttl": "TURTLE",
    ".n3": "N3",
    ".nt": "N_TRIPLES",
    ".rdf": "RDF_XML",
    ".xml": "RDF_XML",
    ".owl": "RDF_XML",
    ".jsonld": "JSON_LD",
}
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_LABELS = ("prefLabel", "altLabel", "hiddenLabel")
_MULTIPLYING_ENTITY = re.compile(r"<!ENTITY[^>&]*&[^>&]*&")


def read_skos(text: str, extension: str, source: str) -> Knowledge:
    """Every label of a concept, in any language, is a term. Its name is the preferred label, in English if any."""
    labels: dict[str, list[tuple[int, bool, str]]] = defaultdict(list)
    broader: dict[str, set[str]] = defaultdict(set)
    schemes = set()
    for subject, predicate, value, _ in _parse(text, extension, source):
        relation = predicate.value.removeprefix(_SKOS)
        if relation in _LABELS and hasattr(value, "language"):
            labels[subject.value].append((_LABELS.index(relation), (value.language or "en")[:2] != "en", value.value))
        elif relation == "broader":
            broader[subject.value].add(value.value)
        elif relation == "narrower":
            broader[value.value].add(subject.value)
        elif getattr(value, "value", "") in (f"{_SKOS}ConceptScheme", f"{_SKOS}Collection"):
            schemes.add(subject.value)

    def name(concept: str) -> str:
        return min(labels[concept])[2] if labels.get(concept) else re.split("[/#]", concept.rstrip("/#"))[-1]

    graph = {key: sorted(broader.get(key, ()), key=name) for key in sorted({*labels, *broader} - schemes, key=name)}
    try:
        order = list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        cycle = " > ".join(map(name, error.args[1]))
        raise SwaymapError(f"{source}: the concepts form a cycle, each broader than the next: {cycle}.") from error
    builder, rows = TreeBuilder(source), dict[str, int]()
    for concept in order:
        rows[concept] = builder.concept(name(concept), [rows[parent] for parent in graph.get(concept, ())])
        builder.add_terms(rows[concept], [label for *_, label in sorted(labels.get(concept, ()))])
    return builder.build()


def _parse(text: str, extension: str, source: str) -> list[Any]:
    from pyoxigraph import RdfFormat, parse

    if _MULTIPLYING_ENTITY.search(text):
        raise SwaymapError(f"{source} defines an XML entity by several others, which could expand to any size.")
    text = re.sub(r"^<\?xml[^>]*\?>", "", text)  # it may declare an encoding that the text no longer has
    try:
        return list(parse(text, getattr(RdfFormat, FORMATS[extension]), base_iri="file:///", lenient=True))
    except SyntaxError as error:
        raise SwaymapError(f"{source} is not valid SKOS: {error.msg}.") from error
