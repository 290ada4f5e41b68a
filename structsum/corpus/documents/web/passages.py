"""All the passages of some HTML, with no search for an article."""

from collections.abc import Mapping

from selectolax.lexbor import LexborHTMLParser

from structsum.core.folding import folded
from structsum.corpus.documents.web.kinds import labelled
from structsum.corpus.documents.web.tree import parse_html
from structsum.corpus.documents.web.walk import walk
from structsum.corpus.options import ReadOptions
from structsum.corpus.parsed import Parsed


def html_passages(
    html: str, options: ReadOptions, kinds: Mapping[str, str] | None = None
) -> Parsed:
    """Every visible block of some HTML as a passage, and its `<title>`. It runs in this process.

    Args:
        html: A page or a fragment.
        options: They hold the limit on nesting.
        kinds: By CSS selector, a kind for each block that lies wholly in an element that it
            matches. The outermost element decides, and of two selectors for it the first.

    Raises:
        InputError: The elements are nested too deeply.

    Example:
        >>> mail = "<p>Agreed.</p><blockquote type=cite>Shall we?</blockquote>"
        >>> parsed = html_passages(mail, ReadOptions(), {"[type=cite]": "quoted"})
        >>> [passage[:2] for passage in parsed.content]
        [('Agreed.', 'paragraph'), ('Shall we?', 'quoted')]
    """
    tree = parse_html(html, options)
    given: dict[int, str] = {}
    for selector, kind in (kinds or {}).items():
        for node in tree.css(selector):
            given.setdefault(node.mem_id, kind)
    return Parsed([block.passage() for block in labelled(walk(tree), given)], page_title(tree))


def page_title(tree: LexborHTMLParser) -> str | None:
    """The text of `<title>`."""
    title = tree.css_first("title:not(svg title)")
    return (title and folded(title.text())) or None
