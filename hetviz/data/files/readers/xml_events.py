"""XML as a stream of elements, with no entities and a limit on its depth."""

from collections.abc import Iterator
from typing import IO, Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from hetviz.data.files import limits
from hetviz.errors import InputError


def xml_events(
    name: str, stream: IO[Any], forbid_dtd: bool = False
) -> Iterator[tuple[bool, Element, list[Element]]]:
    """Each element as it opens (True) and as it closes, with the elements around it."""
    parents: list[Element] = []
    try:
        for event, element in iterparse(stream, ("start", "end"), forbid_dtd=forbid_dtd):
            if event == "start":
                yield True, element, parents
                parents.append(element)
                limits.NESTING.check(len(parents), name)
            else:
                parents.pop()
                yield False, element, parents
    except InputError:
        raise
    except DefusedXmlException:
        raise InputError(f"{name} declares XML entities, which hetviz never expands.") from None
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(f"{name} is not well-formed XML: {error}.") from None
