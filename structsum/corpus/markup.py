"""HTML in a text that is read as plain: whether there is any, and what its entities mean."""

import html
import re

# An end tag, or a start tag that needs none. `a <b and c> d` and `List<T>` are neither.
_TAG = re.compile(r"</[a-z][a-z0-9]*\s*>|<(?:br|hr|p|li)\s*/?>|<[a-z]+\s+[a-z-]+=[\"']", re.I)
_ENTITY = re.compile(
    r"&(?:#\d{2,7}|#[xX][\da-fA-F]{2,6}|amp|lt|gt|quot|apos|nbsp|[lr][sd]quo|[mn]dash|hellip"
    r"|[a-zA-Z](?:acute|grave|uml|circ|tilde|cedil));"
)
_ANY_ENTITY = re.compile(r"&#?\w{1,8};")


def holds_markup(text: str) -> bool:
    """Whether a text holds HTML tags or entities. A text with no `<` or `&` costs next to nothing.

    Example:
        >>> holds_markup("Fish &amp; chips"), holds_markup("Fish & chips; x < y")
        (True, False)
    """
    return bool(("<" in text and _TAG.search(text)) or ("&" in text and _ENTITY.search(text)))


def unescaped(text: str) -> str:
    """The text with its entities decoded. One needs its semicolon, so "a&copy=1" stays."""
    return _ANY_ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
