"""References with a tag before each field: Web of Science's plain text, RIS and PubMed's."""

import re

from hetviz.data.files import limits
from hetviz.data.files.options import ReadOptions
from hetviz.data.files.readers.rows import lines_of
from hetviz.data.files.records import Records
from hetviz.data.files.sources import File, NotAGraph
from hetviz.data.files.table import FileTable

_DASHED = re.compile(r"([A-Z][A-Z\d ]{3})-(?: (.*))?")
_BARE = re.compile(r"([A-Z][A-Z\d])(?: (.*))?")
_OPENERS = ("PT", "TY", "PMID")
_TAGS = {
    "title": ("TI", "T1"),
    "authors": ("AU", "A1"),
    "venue": ("JT", "T2", "JF", "JO", "SO", "JA"),
    "keywords": ("DE", "KW", "OT"),
    "year": ("PY", "Y1", "DP"),
    "cited by": ("TC",),
    "doi": ("DI", "DO"),
    "id": ("UT", "PMID"),
}


def read_tagged(file: File, options: ReadOptions) -> list[FileTable]:
    """One table of papers, as a spreadsheet of them would be."""
    text = file.text(options.encoding, limits.LINE_BY_LINE)
    is_dashed = re.search(r"(?m)^(TY  |PMID)- ", text) is not None
    papers: list[dict[str, list[str]]] = []
    tag = ""
    for line in (line.rstrip().lstrip("\ufeff") for line in lines_of(text)):
        if found := (_DASHED if is_dashed else _BARE).fullmatch(line):
            tag = found[1].strip()
            if tag in _OPENERS[is_dashed:]:  # PubMed has a PT inside its records
                limits.NODES.check(len(papers) + 1, file.name)
                papers.append({})
            if papers:
                papers[-1].setdefault(tag, []).append(found[2] or "")
        elif line and papers and tag in papers[-1] and len(papers[-1][tag][-1]) < 10_000:
            papers[-1][tag][-1] += ("; " if tag == "AU" else " ") + line.strip()
    if not papers:
        raise NotAGraph(f"{file.name} holds no references with tags such as TY, PT or PMID.")
    records = Records(file.name, None)
    for paper in papers:
        fields = {
            heading: "; ".join(next((paper[tag] for tag in tags if tag in paper), ()))
            for heading, tags in _TAGS.items()
        }
        records.add(fields | {"year": fields["year"][:4]})
    return [records.table()]
