"""Drawn markup as a tree of what a reader sees. Of attributes it keeps only classes and tips."""

from html.parser import HTMLParser

_VOID = {"input", "br", "col", "img", "hr"}
_UNSEEN = {"pre", "style", "script", "textarea", "select"}  # code is not arithmetic


class Element:
    def __init__(self, tag, attributes=(), parent=None):
        attributes = dict(attributes)
        self.tag, self.parent, self.children = tag, parent, []
        self.classes = set((attributes.get("class") or "").split())
        self.tip = attributes.get("data-tip")
        self.span = int(attributes.get("colspan") or 1)
        self.style = attributes.get("style") or ""  # it says where a matrix's rows end
        self.value = attributes.get("value") if tag == "input" else None

    def matches(self, selector):
        tag, *classes = selector.split(".")
        return tag in ("", self.tag) and self.classes.issuperset(classes)

    @property
    def elements(self):
        return [child for child in self.children if isinstance(child, Element)]

    def all(self, selector=""):
        found = []
        for child in self.elements:
            found += [child] * child.matches(selector) + child.all(selector)
        return found

    def one(self, selector):
        return next(iter(self.all(selector)), None)

    def inside(self, selector):
        above = self.parent
        while above and not above.matches(selector):
            above = above.parent
        return above

    @property
    def text(self):
        return "".join(c if isinstance(c, str) else c.text for c in self.children)


class _Builder(HTMLParser):
    def __init__(self):
        super().__init__()
        self.root = self.open = Element("div")

    def handle_starttag(self, tag, attributes):
        if tag in ("td", "th") and self.open.tag in ("td", "th"):  # their end tags are optional
            self.open = self.open.parent
        element = Element(tag, attributes, self.open)
        if tag not in _UNSEEN:
            self.open.children.append(element)
        if tag not in _VOID:
            self.open = element

    def handle_endtag(self, tag):
        closed = self.open if self.open.tag == tag else self.open.inside(tag)
        if closed and closed.parent:
            self.open = closed.parent

    def handle_data(self, text):
        self.open.children.append(text)


def tree_of(markup):
    builder = _Builder()
    builder.feed(markup)
    return builder.root
