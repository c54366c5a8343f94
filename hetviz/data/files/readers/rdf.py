"""RDF in three syntaxes: `rdf:type` gives types, literals attributes, and the rest edges."""

import io
import logging
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Self
from urllib.parse import unquote

import rdflib
from rdflib.term import Node as Term

from hetviz.data.files import limits
from hetviz.data.files.options import ColumnRole, Kind, ReadOptions
from hetviz.data.files.readers.xml_events import xml_events
from hetviz.data.files.records import Records
from hetviz.data.files.sources import File, NotAGraph
from hetviz.data.files.table import FileTable
from hetviz.errors import InputError

# rdflib logs a traceback for each literal that does not fit its datatype; only the text is used.
logging.getLogger("rdflib.term").setLevel(logging.ERROR)

_XML = re.compile(rb"(\xef\xbb\xbf)?\s*<([?!]|[\w:]+\s+xml)")
_DOCTYPE = re.compile(r"<!DOCTYPE\s+[\w:]+\s*(\[[^\]]*+\]\s*)?>")
_ABBREVIATION = re.compile(r"""<!ENTITY\s+([\w.-]+)\s+(["'])([^"'&<>%\s]{0,200})\2\s*>""")

Triple = tuple[Term, Term, Term]


class _InOrder(rdflib.Graph):
    """Keeps triples in the file's order, without the indexes of rdflib's store."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name, self.size = name, 0
        self.found: list[Triple] = []
        self._terms: dict[Any, Term] = {}

    def add(self, triple: Any) -> Self:
        self.size += sum(len(term) for term in triple if term not in self._terms)
        limits.UNPACKED.check(self.size / limits.MEGABYTE, self.name)
        subject, predicate, value = (self._terms.setdefault(term, term) for term in triple)
        self.found.append((subject, predicate, value))
        limits.EDGES.check(len(self.found), self.name)
        return self


def read_rdf(file: File, options: ReadOptions) -> list[FileTable]:
    triples = _parse(file, options.encoding)
    rdf_type = rdflib.RDF.type
    literals = [t for t in triples if isinstance(t[2], rdflib.Literal)]
    typings = [t for t in triples if t[1] == rdf_type and not isinstance(t[2], rdflib.Literal)]
    links = [t for t in triples if t[1] != rdf_type and not isinstance(t[2], rdflib.Literal)]
    ids = _short_names([*(s for s, _, _ in triples), *(o for _, _, o in links)])
    predicates = _short_names(p for _, p, _ in literals + links)
    classes = _short_names(o for _, _, o in typings)

    values: dict[Term, dict[str, dict[str, None]]] = {term: {} for term in ids}
    for subject, _, kind in typings:
        values[subject].setdefault("rdf:type", {})[classes[kind]] = None
    for subject, predicate, value in (kept := _in_one_language(literals)):
        heading = predicates[predicate]
        heading = f"attribute:{heading}" if heading in ("id", "iri", "type") else heading
        values[subject].setdefault(heading, {})[str(value)] = None
    nodes = Records(f"{file.name}: nodes", Kind.NODES)
    for term, held in values.items():
        iri = str(term) if isinstance(term, rdflib.URIRef) else ""
        joined = {heading: ";".join(sorted(texts)) for heading, texts in held.items()}
        nodes.add({"id": ids[term], **joined, "iri": iri})
    edges = Records(f"{file.name}: edges", Kind.EDGES)
    for subject, predicate, target in links:
        edges.add(
            {"subject": ids[subject], "predicate": predicates[predicate], "object": ids[target]}
        )
    node_table = nodes.table({"id": ColumnRole.ID, "rdf:type": ColumnRole.TYPE}, exact=True)
    if translations := len(literals) - len(kept):
        node_table.note(f"skipped {translations:,} translation(s), keeping English where given.")
    return [node_table, edges.table(exact=True)]


def _in_one_language(literals: list[Triple]) -> list[Triple]:
    """Of a value in several languages, the English one, or else the first."""
    languages = [(getattr(value, "language", None) or "").lower() for _, _, value in literals]
    chosen: dict[tuple[Term, Term], str] = {}
    for triple, language in zip(literals, languages, strict=True):
        if language and (triple[:2] not in chosen or language.partition("-")[0] == "en"):
            chosen[triple[:2]] = language
    return [
        triple
        for triple, language in zip(literals, languages, strict=True)
        if not language or chosen[triple[:2]] == language
    ]


def _parse(file: File, encoding: str | None) -> list[Triple]:
    if _XML.match(file.start):
        declared = re.match(rb"""[^>]*encoding=["']([\w-]+)""", file.start)
        text = file.text(encoding or (declared[1].decode() if declared else None), limits.RDF_SIZE)
        return _parse_as("xml", "RDF/XML", file.name, _plain_xml(file.name, text))
    text = file.text(encoding, limits.RDF_SIZE)
    if file.path.suffix.lower() != ".nt":
        return _parse_as("turtle", "Turtle", file.name, text)
    try:
        return _parse_as("nt", "N-Triples", file.name, text)
    except _BadSyntax:
        # rdflib's quick parser refuses some valid lines, such as those without spaces. Turtle
        # includes all of N-Triples.
        with suppress(_BadSyntax):
            return _parse_as("turtle", "Turtle", file.name, text)
        raise


def _plain_xml(name: str, text: str) -> str:
    """Checked XML with no entities. Protégé's, which only abbreviate addresses, are written out."""
    text = re.sub(r"^\s*(<\?xml[^>]*>)?", "", text)
    if doctype := _DOCTYPE.search(text, 0, 100_000):
        short = {key: address for key, _, address in _ABBREVIATION.findall(doctype[0])}
        if len(short) == doctype[0].count("<!ENTITY"):
            text, uses = text.replace(doctype[0], "", 1), re.compile(r"&([\w.-]+);")
            added = sum(len(short.get(use[1], "")) for use in uses.finditer(text))
            limits.RDF_SIZE.check((len(text) + added) / limits.MEGABYTE, name)
            text = uses.sub(lambda use: short.get(use[1], use[0]), text)
    for _, element, parents in xml_events(name, io.StringIO(text), forbid_dtd=True):
        if not parents and element.tag.endswith("}Ontology"):
            raise NotAGraph(f"{name} is OWL/XML, which hetviz does not read. Save it as Turtle.")
        element.clear()
    return text


class _BadSyntax(InputError):
    pass


def _parse_as(syntax: str, title: str, name: str, text: str) -> list[Triple]:
    graph = _InOrder(name)
    try:
        # Without a base, relative names would show the server's working directory.
        graph.parse(data=text + "\n", format=syntax, publicID="file:///")
    except InputError:
        raise
    except RecursionError:
        raise InputError(f"{name} is nested too deeply.") from None
    except Exception as error:  # rdflib's parsers raise anything from IndexError to Exception
        cause = " ".join(str(error).split())[:200]
        raise _BadSyntax(f"{name} is not valid {title}: {cause}") from None
    return graph.found


def _short_names(terms: Iterable[Term]) -> dict[Term, str]:
    """The last part of each IRI, or all of it where two would be alike."""
    short = {
        term: f"_:b{place}"
        if isinstance(term, rdflib.BNode)
        else unquote(re.split(r"[/#]", str(term).rstrip("/#"))[-1]).strip()
        for place, term in enumerate(dict.fromkeys(terms))
    }
    uses = Counter(short.values())
    return {term: name if name and uses[name] == 1 else str(term) for term, name in short.items()}
