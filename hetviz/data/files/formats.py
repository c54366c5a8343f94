"""What a file is, from its extension and first bytes, whether or not hetviz reads it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from hetviz.errors import InputError, listing


def _by_suffix(table: Mapping[str, str]) -> dict[str, str]:
    return {suffix: name for name, suffixes in table.items() for suffix in suffixes.split()}


FORMATS = _by_suffix({
    "delimited": ".csv .tsv .tab",
    "text": ".txt .edges .edgelist .triples .dat .data .adjlist .ncol .cites",
    "xlsx": ".xlsx .xlsm",
    "parquet": ".parquet .pq",
    "sqlite": ".sqlite .sqlite3 .db .db3",
    "xml": ".graphml .gexf .xml",
    "json": ".json .cyjs .jsonl .ndjson",
    "rdf": ".ttl .nt .n3 .rdf .owl .rdfs",
    "gml": ".gml",
    "pajek": ".net .paj",
    "tagged": ".ris .ciw .isi .nbib",
    "sif": ".sif",
    "saved": ".hetviz",
})  # fmt: skip

# Files that count only beside the one that marks their layout.
_COMPANIONS = {
    r".*\.cites": r".*\.content",
    r".*\.inter": r".*\.(inter|user|item|kg|link)",
    r"node\.dat": r"(label|link)\.dat\.test(_full)?",
    r"meta\.yaml": r"meta\.yaml",
    r"out\.[\w-]+": r"out\.[\w-]+",  # KONECT
}
_STARTS = {
    "xml": rb"<\?xml|<graphml|<gexf",
    "json": rb'\[?\s*\{\s*"',
    "rdf": rb"@prefix|@base|PREFIX \S*:",
    "pajek": rb"(?i)(%.*+\s*+)*+\*(vertices|network)\b",
    "gml": rb"((Creator|Version|#).*+\s*+)*+graph\s*\[",
    "tagged": rb"FN [^\r\n]*+\s+VR |PT \w[\r\n]|(.*\n){0,6}TY  - |PMID- ",
}

JSON_LD = "JSON-LD"  # whose contexts would have to be fetched
_TO_GRAPHML = "Save it as GraphML or GEXF, with Gephi, Cytoscape or networkx."
_TO_CSV = "Save its tables as CSV or Parquet."
# Each format's name, with its extensions, how its files start, and what to do instead.
_UNREAD = {
    "Graphviz DOT": (
        ".dot .gv",
        rb"(?i)((//|#).*+\s*+)*+(strict\s+)?(di)?graph(\s+[^\s{]+|\s*\"[^\"]*\")?\s*\{",
        "Convert it with Graphviz: gv2gml graph.dot -o graph.gml",
    ),
    "Matrix Market": (".mtx", rb"%%MatrixMarket", "Save it as a list of edges, with scipy.io."),
    "GUESS GDF": (".gdf", rb"(?i)nodedef>", _TO_GRAPHML),
    "UCINET DL": (".dl", rb"(?i)dl[\s,]+n\w?\s*=", _TO_GRAPHML),
    "NetDraw VNA": (".vna", rb"(?i)\*node data", _TO_GRAPHML),
    "Tulip": (".tlp", rb'\(tlp "', _TO_GRAPHML),
    "a graph tool's own format": (".gephi .cys .xgmml .cx .cx2 .gt .lgl .g6", b"", _TO_GRAPHML),
    "BibTeX": (".bib", rb"(?i)(.*\n){0,6}@(article|book|inproceedings)\{", "Export CSV or RIS."),
    "OBO": (".obo", rb"format-version:", "Open the ontology's OWL or Turtle file instead."),
    JSON_LD: (".jsonld", b"", "Convert it to Turtle, with rdflib's rdfpipe."),
    "RDF in a rarer syntax": (
        ".nq .trig .trix .hdt .owx .ofn .omn",
        b"",
        "Convert it to Turtle, with rdflib's rdfpipe or with Protégé.",
    ),
    "SQL statements": (
        ".sql",
        rb"(?i)(--.*+\s*+)*+(create table|insert into|begin transaction|pragma foreign_keys)\b",
        "Run them into a SQLite file, and open that: sqlite3 graph.sqlite < dump.sql",
    ),
    "Cypher statements": (
        ".cypher .cql",
        rb"(CREATE|MERGE)\s*\(\w*:|:begin",
        "Run them in Neo4j, and export with apoc.export.csv.all.",
    ),
    "another program's database": (".mdb .accdb .duckdb .dump .bak", b"", _TO_CSV),
    "an old or OpenDocument spreadsheet": (".xls .xlsb .ods .numbers", b"", "Save it as .xlsx."),
    "a Python pickle, which can run code": (
        ".pkl .pickle .gpickle .pt .pth .joblib",
        rb"\x80[\x02-\x05]",
        "If you trust it, load it in Python and pass it to hetviz.interop.",
    ),
    "a file of arrays": (
        ".npy .npz .mat .h5 .hdf5 .feather .arrow .rds .rda .rdata .dgl .safetensors",
        rb"\x93NUMPY|MATLAB \d|\x89HDF|ARROW1",
        _TO_CSV,
    ),
    "YAML": (".yaml .yml", b"", "Save it as JSON."),
    "an archive other than zip or tar": (".7z .rar .xz .zst", b"", "Unpack it first."),
    "a document or a picture": (
        ".pdf .docx .doc .pptx .rtf .png .jpg .jpeg .svg",
        rb"%PDF-|\x89PNG|\{\\rtf",
        "Open the data that it was made from.",
    ),
    "a web page": (".html .htm", rb"(?i)<!doctype html|<html", "Download the raw file instead."),
    "a Git LFS pointer": ("", rb"version https://git-lfs", "Download the file that it stands for."),
}
_UNREAD_SUFFIXES = _by_suffix({name: suffixes for name, (suffixes, _, _) in _UNREAD.items()})


def format_of(suffix: str, start: bytes) -> str:
    """A key of the readers, or the name of a format that has none."""
    if start.startswith(b"SQLite format 3\0"):
        return "sqlite"
    if suffix in _UNREAD_SUFFIXES:
        return _UNREAD_SUFFIXES[suffix]
    start = start.removeprefix(b"\xef\xbb\xbf").lstrip()
    for name, (_, pattern, _) in _UNREAD.items():
        if pattern and re.match(pattern, start):
            return name
    found = FORMATS.get(suffix, "text")
    if found in ("text", "pajek"):  # extensions that say little
        found = next((name for name, mark in _STARTS.items() if re.match(mark, start)), "text")
    return "rdf" if found == "xml" and b"<rdf:RDF" in start else found


def refusal(name: str, unread: str) -> str:
    return f"{name} is {unread}, which hetviz does not read. {_UNREAD[unread][2]}"


def described(name: str, suffix: str) -> str:
    return f"{name} ({_UNREAD_SUFFIXES[suffix]})" if suffix in _UNREAD_SUFFIXES else name


def no_graph_among(files: Sequence[tuple[str, str]]) -> InputError:
    """For names with their extensions."""
    for name, suffix in files:
        if suffix in _UNREAD_SUFFIXES:
            return InputError(refusal(name, _UNREAD_SUFFIXES[suffix]))
    found = f" among {listing(name for name, _ in files)}" if files else ""
    return InputError(f"There is no graph file{found}. hetviz reads {', '.join(FORMATS)}.")


def readable(paths: Mapping[str, PurePosixPath]) -> dict[str, PurePosixPath]:
    """Those of a folder's or an archive's files that may be part of a graph."""
    companions = [
        pattern
        for mark, pattern in _COMPANIONS.items()
        if any(re.fullmatch(mark, path.name, re.I) for path in paths.values())
    ]
    return {
        name: path
        for name, path in paths.items()
        if path.suffix.lower() in FORMATS
        or any(re.fullmatch(c, path.name, re.I) for c in companions)
    }


def needs_subfolders(paths: Iterable[PurePosixPath]) -> bool:
    """Whether these files, at the top of a folder, belong to a layout that goes deeper."""
    return any(re.match(r"num-node-dict|meta\.yaml|updateStream", path.name) for path in paths)
