"""What people and tools call their columns and files."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import lru_cache

from hetviz.data.files.options import ColumnRole
from hetviz.graph import Split

# Each list is in order of preference, as `squeezed` spells it.
IDS = ("id", "nodeid", "identifier", "node", "key", "uid", "uuid", "uri", "iri", "entity", "vertex")
NAMES = ("name", "nodename", "displayname", "fullname", "label", "title", "preflabel", "sharedname")
TYPES = (
    *("labelv", "typelabel", "typename", "nodetype", "ntype", "entitytype", "vertextype"),
    *("nodekind", "nodeclass", "type", "kind", "bipartite"),
)
TYPES_IF_TEXT = ("labels", "metanode", "category", "group")
RELATIONS = (
    *("labele", "predicate", "relation", "relationtype", "relationname", "edgetype", "etype"),
    *("relationship", "relationshiptype", "reltype", "linktype", "edgeclass", "typelabel"),
    *("interaction", "interactiontype"),
    *("metaedge", "rel", "type", "kind", "edgelabel", "edge", "relationid", "verb", "r", "p"),
)
SPLITS = {
    **dict.fromkeys(("train", "training"), Split.TRAIN),
    **dict.fromkeys(("valid", "validation", "val", "dev"), Split.VALID),
    **dict.fromkeys(("test", "testing"), Split.TEST),
}
BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
# Whether each of Gephi's words for an edge's type, in its languages, means undirected.
DIRECTIONS = {
    **dict.fromkeys(("directed", "orienté", "dirigé", "dirigida", "dirigido", "gerichtet"), False),
    **dict.fromkeys(("direcionado", "direcionada", "diretto", "ориентированное", "有向"), False),
    **dict.fromkeys(("undirected", "mutual", "non orienté", "non dirigé", "ungerichtet"), True),
    **dict.fromkeys(("no dirigida", "no dirigido", "não dirigido", "não direcionado"), True),
    **dict.fromkeys(("não direcionada", "non diretto", "неориентированное", "无向"), True),
}
TIMES = (
    *("timestamp", "time", "datetime", "date", "creationdate", "createdat", "unixtime", "ts"),
    *("unixreviewtime", "year", "since"),
)
# In `user_id, friend_id`, the second column names a part played by the first column's type.
PEERS = frozenset({
    "friend", "follower", "followee", "followed", "following", "manager", "parent", "child",
    "neighbor", "neighbour", "citing", "cited", "sender", "receiver", "recipient", "other",
    "boss", "supervisor", "reports", "mother", "father", "spouse", "pid", "mgr", "reply",
    "mentor", "referrer", "predecessor", "successor", "prerequisite",
})  # fmt: skip
MAKERS = ("author", "owner", "creator", "moderator")  # parts that users play
END_WORDS = frozenset({"source", "target", "src", "dst", "from", "to", "head", "tail", "subject"})
VECTOR = re.compile(r"\[[-+.\deE,;\s]+\]|(?=.*\.)[-+.\deE]+([,;\s]+[-+.\deE]+)+")
NODE_WORDS = frozenset({"node", "nodes", "nodelist", "vertex", "vertices", "entities"})
EDGE_WORDS = frozenset({"edge", "edges", "edgelist", "links", "relationships", "rels", "relations"})
_GENERIC_WORDS = {"graph", "data", "sheet", "table", "triples", "pasted", "network", "list", "part"}

# Words for the two ends. The weak pairs also name dates and coordinates.
_STRONG_ENDS = (
    ({"source", "src", "from"}, {"target", "dst", "dest", "destination", "tgt", "trg", "to"}),
    ({"quelle", "origen", "origem", "source"}, {"ziel", "destino", "cible"}),
    ({"head", "subject", "subj"}, {"tail", "object", "obj"}),
)
_WEAK_ENDS = (
    *(({a}, {b}) for a, b in ("12", "ab", "xy", "uv", "ht", "so")),
    ({"start"}, {"end"}),
    ({"origin"}, {"destination", "dest"}),
    ({"parent"}, {"child"}),
)
_PLAIN_WORDS = {"id", "node", "entity", "vertex", "key"}
_KIND_WORDS = {"type", "kind", "category", "class"}
_TIME_WORDS = {
    "date", "time", "timestamp", "datetime", "year", "day", "since", "at", "valid", "update",
}  # fmt: skip
_KEY_WORDS = {"id", "ids", "key", "fk", "pk", "sk", "ref", "uuid", "guid"}
_WEAK_KEY_WORDS = {"no", "nr", "num", "number", "code", "cd"}  # keys only if they name a table
_CATALOGUE_KEYS = {"asin": "product", "sku": "product", "isbn": "book"}
_GLUED_KEY = re.compile(r"([a-z]+?)(id|key)")
_NOT_GLUED = re.compile(
    r".*(paid|valid|acid|lipid|liquid|solid|fluid|hybrid|humid|rapid|grid|oid|said|laid|covid)"
    r"|[abklmr]id|(mon|tur|hoc|whis|don|joc)key"
)
# Numbers that name, point to or draw a node, or that answer a task, tell a model nothing fair.
_NOT_MEASUREMENTS = frozenset({
    *_KEY_WORDS, "suid", "uid", "idx", "index", "unnamed", "code", "zip", "postcode", "zipcode",
    "phone", "isbn", "label", "labels", "class", "category", "cluster", "community", "group",
    "type", "target", "split", "fold", "mask", "color", "colour", "bipartite", "parent",
})  # fmt: skip
_IRREGULAR = {"people": "person", "children": "child", "men": "man", "women": "woman"}
_PLURALS = (
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ves", "f"),
    ("ves", "fe"),
    ("ices", "ex"),
    ("ses", "sis"),
)
_NEO4J = re.compile(r"(.*?):(ID|START_ID|END_ID|LABEL|TYPE|IGNORE)(?:\((.*)\))?(?:\{.*\})?", re.I)
_NEO4J_ROLES = {
    "ID": ColumnRole.ID,
    "START_ID": ColumnRole.SOURCE,
    "END_ID": ColumnRole.TARGET,
    "LABEL": ColumnRole.TYPE,
    "TYPE": ColumnRole.RELATION,
    "IGNORE": ColumnRole.SKIP,
}
_NEO4J_VALUE_TYPE = re.compile(
    r":(int|long|short|byte|float|double|boolean|char|string|date|datetime)(\[\])?$", re.I
)

OWN = "hetviz:"  # marks the columns of hetviz's exports, and those that a format itself defines
INDEX = f"{OWN}index"  # a pandas frame's, if it has no name and holds numbers
FEATURE, ATTRIBUTE = "feature:", "attribute:"


def _words(heading: str) -> tuple[str, ...]:
    spaced = re.sub(
        r"(?<=[a-z])(?=[A-Z])|(?<=[a-z]ID)(?=[a-z]{2})", " ", unicodedata.normalize("NFKC", heading)
    )
    return tuple(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


@lru_cache(50_000)
def words(heading: str) -> tuple[str, ...]:
    return _words(plain(heading[:200]))


@lru_cache(50_000)
def squeezed(heading: str) -> str:
    return "".join(words(heading))


def plain(heading: str) -> str:
    """Without Neo4j's value type: `year:int` is `year`."""
    return _NEO4J_VALUE_TYPE.sub("", heading)


def declared_role(heading: str) -> ColumnRole | None:
    """The role that a Neo4j or hetviz heading states outright."""
    if heading.startswith(OWN) and heading.removeprefix(OWN) in list(ColumnRole):
        return ColumnRole(heading.removeprefix(OWN))
    if heading.startswith((FEATURE, ATTRIBUTE)):
        return ColumnRole(heading.partition(":")[0])
    found = _NEO4J.fullmatch(heading[:200])
    if not found or (found[1] and not found[2].isupper()):  # `rdf:type` is not Neo4j's
        return None
    return _NEO4J_ROLES[found[2].upper()]


def id_space(heading: str) -> str:
    """`Compound`, for Neo4j's `:START_ID(Compound)`."""
    found = _NEO4J.fullmatch(heading[:200])
    return (found and found[3]) or ""


def first_of(known: Sequence[str], headings: Collection[str]) -> str | None:
    spelt = {squeezed(heading): heading for heading in reversed(list(headings))}
    return next((spelt[name] for name in known if name in spelt), None)


def end_roles(headings: Collection[str]) -> dict[str, ColumnRole]:
    """The columns of a source and a target, with their types and names. Empty unless both."""
    has_id = first_of(("id", "nodeid"), headings) is not None
    every_word = {word for heading in headings for word in words(heading)}
    has_name = first_of(NAMES, headings) is not None
    for pair in (*_STRONG_ENDS, *_WEAK_ENDS):
        if any(marks.isdisjoint(every_word) for marks in pair):
            continue
        weak = pair not in _STRONG_ENDS
        roles: dict[str, ColumnRole] = {}
        for end, marks in zip(("source", "target"), pair, strict=True):
            rests = {h: set(words(h)) - marks for h in headings if marks & set(words(h))}
            rests = {h: r for h, r in rests.items() if len(r) < 4 and not r & _TIME_WORDS}
            rests = {h: r for h, r in rests.items() if weak or r.isdisjoint(pair[0] | pair[1])}
            kind = next((h for h, rest in rests.items() if rest & _KIND_WORDS), None)
            name = next((h for h, r in rests.items() if r in ({"name"}, {"label"})), None)
            fitting = [h for h, rest in rests.items() if rest <= _PLAIN_WORDS]
            fitting.sort(key=lambda heading: squeezed(heading) != end)
            if weak and (has_id or has_name or pair[0] & {"1", "a", "x"}):
                fitting = [h for h in fitting if rests[h]]
            if not weak and not has_id:
                fitting += sorted((h for h in rests if h != kind), key=lambda h: h == name)
            if fitting:
                extras = {kind: ColumnRole(f"{end}_type"), name: ColumnRole(f"{end}_name")}
                roles |= {h: role for h, role in extras.items() if h} | {
                    fitting[0]: ColumnRole(end)
                }
        if {ColumnRole.SOURCE, ColumnRole.TARGET} <= set(roles.values()):
            return roles
    return {}


def noun(heading: str) -> str:
    """The kind of thing that a column or file names: `person`, for `src_person` or `PersonId`."""
    marks = _PLAIN_WORDS.union(*(end for pair in _STRONG_ENDS for end in pair), {"name"})
    return " ".join(
        word for word in _key_parts(heading) if word not in marks and not word.isdigit()
    )


@lru_cache(50_000)
def _singulars(name: str) -> frozenset[str]:
    """All that an English word could be the plural of, and itself."""
    word = squeezed(name)
    cut = (word[: -len(end)] + own for end, own in _PLURALS if word.endswith(end))
    return frozenset({word, _IRREGULAR.get(word, word), *cut} - {""})


def same_noun(one: str, other: str) -> bool:
    """Whether two names differ at most in case, punctuation and an English plural."""
    return squeezed(one) in _singulars(other) or squeezed(other) in _singulars(one)


def is_plural(heading: str) -> bool:
    return re.search(r"[^sui]s$", squeezed(heading)) is not None


def abbreviates(short: str, long: str) -> bool:
    """As `dept` does `departments`."""
    letters = iter(long)
    return len(short) > 2 and short[:2] == long[:2] and all(letter in letters for letter in short)


def ends_in_id(heading: str) -> bool:
    return words(heading)[-1:] == ("id",)


@lru_cache(50_000)
def _key_parts(heading: str) -> tuple[str, ...]:
    """With `userid` as two words, and without a table's initial, as in `o_custkey`."""
    *before, last = words(heading) or ("",)
    if last in _CATALOGUE_KEYS and not before:
        return _CATALOGUE_KEYS[last], "id"
    if (glued := _GLUED_KEY.fullmatch(last)) and not _NOT_GLUED.fullmatch(last):
        is_initial = len(before) == 1 and len(before[0]) <= 2
        return (*([] if is_initial else before), *glued.groups())
    return (*before, last)


@lru_cache(50_000)
def is_key(heading: str) -> bool:
    """Such as `shelfID`, `shelfid`, `id_shelf` or `shelf_fk`."""
    parts = _key_parts(heading)
    return parts[-1] in _KEY_WORDS or parts[0] in ("id", "fk") or "id" in parts[1:]


@lru_cache(50_000)
def key_noun(heading: str, weak: bool = False) -> str:
    """What a key names: `shelf`. With `weak`, `shelf_no` is a key too. Empty for other headings."""
    parts = _key_parts(heading)
    marks = _KEY_WORDS if is_key(heading) else _WEAK_KEY_WORDS & {parts[-1]} if weak else set()
    return " ".join(p for p in parts if marks and p not in marks and not p.isdigit())


def is_name(heading: str) -> bool:
    return words(heading)[-1:] in (("name",), ("title",))


def is_generic(heading: str) -> bool:
    """Whether any table might have a column of this name."""
    return squeezed(heading) in (*IDS, *NAMES, "code", "number") or is_row_number(heading)


def is_row_number(heading: str) -> bool:
    """The first column that pandas or R adds."""
    usual = ("column1", "unnamed0", "index", "rownames", "indexlevel0")
    return heading == INDEX or squeezed(heading) in usual


def names_a_time(heading: str) -> bool:
    return squeezed(heading) in TIMES or not _TIME_WORDS.isdisjoint(words(heading))


def names_an_end(heading: str) -> bool:
    marks = END_WORDS | _PLAIN_WORDS | {"name", "title", "dest", "object"}
    return not marks.isdisjoint(words(heading))


def is_pointer(heading: str) -> bool:
    """Such as `manager`, `reports_to`, `isPartOf`, `created_by` or `replyOfPost`."""
    first, *rest = words(heading) or ("",)
    if first in PEERS and (rest in ([], ["to"]) or rest[0] == "of"):
        return True
    if not rest:
        return first in MAKERS
    return rest[-1] in ("of", "by") and first not in ("cited", "as", "out")


@lru_cache(50_000)
def may_measure(heading: str) -> bool:
    """Whether numbers under this heading would make a fair feature."""
    parts = words(heading)
    if not parts or parts == ("y",) or is_key(heading) or is_row_number(heading):
        return False
    return not is_pointer(heading) and _NOT_MEASUREMENTS.isdisjoint({parts[0], parts[-1]})


def header_score(row: Sequence[str]) -> int:
    """How much a row looks like column names: 0 is not at all, 3 and more is beyond doubt."""
    known = {*IDS, *NAMES, *TYPES, *RELATIONS, "source", "target", "weight"} - {"r", "p"}
    row = row[:200]
    found = sum(squeezed(cell) in known or ends_in_id(cell) for cell in row)
    spelt = [{*words(cell)} - _PLAIN_WORDS for cell in row]
    has_ends = any(
        all(any(len(cell) == 1 and cell <= marks for cell in spelt) for marks in pair)
        for pair in _STRONG_ENDS
    )
    if has_ends or any(declared_role(cell) or squeezed(cell) == "id" for cell in row):
        return 3 + found
    # `node1 knows node2` and `parent loves child` may well be data.
    return 2 if end_roles(row) else min(found, 2)


@lru_cache(50_000)
def own_name(title: str) -> str:
    """What a file's name says beyond "nodes" or "edges": `paper`, for `nodes_paper`."""
    generic = NODE_WORDS | EDGE_WORDS | _GENERIC_WORDS | SPLITS.keys()
    if all(word in generic or word.isdigit() for word in words(title)):
        return ""
    marks = "|".join(sorted(NODE_WORDS | EDGE_WORDS))
    return re.sub(rf"(?i)^({marks})[\W_]+|[\W_]+({marks})$", "", title)


@lru_cache(50_000)
def split_named(title: str) -> Split | None:
    found = {SPLITS[word] for word in words(title) if word in SPLITS}
    return found.pop() if len(found) == 1 else None
