"""Markup inside a sentence, which must neither show in it nor take a word from it."""

import re
from collections import defaultdict

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from structsum.corpus.documents.markdown_syntax.markers import COMPONENT

_LONGEST_MARKUP = 1000  # characters that are searched for the end of some
# Comments, shortcodes that come in pairs, and attributes. A lone shortcode stands for a word.
_MARKUP = re.compile(
    "|".join(
        (
            r"\{/\*.*?\*/\}|\{%-? *comment\b.*?endcomment *-?%\}",
            r"\{\{[<%] */[^{}]*\}\}|\{%-? *(?:end\w+|raw) *-?%\}",
            r"\{\{[<%] *(?P<hugo>[\w-]++)[^{}]*+\}\}(?=.*?\{\{[<%] */ *(?P=hugo))",
            r"\{%-? *(?P<liquid>\w++)[^{}]*+\}(?=.*?\{%-? *end(?P=liquid))",
            r"(?<=[)\]*`])\{(?::| ?[#.][A-Za-z])[^{}\n]*\}|\{ ?#[A-Za-z][^{}\n]*\}\Z",  # attributes
        )
    ),
    re.DOTALL,
)
_LINKS = (
    re.compile(r"\[([^\[\]]+)\]\([^()\s{]*\{[{%][^()\n]*\}[^()\s]*\)"),  # to a template's address
    re.compile(r"(?<![\w\])])\[\[(?:[^\[\]|\n]+\|)?([^\W\d][^\[\]|\n]*)\]\](?![(\[])"),  # a wiki's
)
_COMPONENT = re.compile(COMPONENT)
_TIMES = re.compile(r"(?<=\d)\*{1,2}(?=\d)")  # as emphasis, 2*3*4 would be 234
# Between numbers and lone letters, if it closes no emphasis: as emphasis, 5*x + 3*y is 5x + 3y.
_PRODUCT = re.compile(r"(?:(?<=[\d)])|(?<=\b[A-Za-z]))\*(?=[\d(]|[A-Za-z]\b)")
_SPECIAL_NAME = re.compile(r"__[a-z]+__(?=\.[a-z]|\()")  # __init__.py
_TASK = re.compile(r"\[([ xX])\] ")
_TAG_NAME = re.compile(r"<(/?)([A-Za-z][\w.-]*)")
_EMPTY_TAGS = ("br", "hr", "img", "wbr")
_OFTEN_UNCLOSED = ("li", "p")


def inline_plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.before("emphasis", "extra_markup", _markup)
    parser.core.ruler.after("inline", "inline_tags", _settle_tags)


def _markup(state: StateInline, silent: bool) -> bool:
    source, start = state.src, state.pos
    # markdown-it passes silently over a link's text to find its end, and counts the brackets.
    if source[start] not in ("{<" if silent else "{<*[_"):
        return False
    stop = min(state.posMax, start + _LONGEST_MARKUP)
    if match := _MARKUP.match(source, start, stop):
        pass
    elif match := _COMPONENT.match(source, start, stop):
        if not silent:
            state.push("html_inline", "", 0).content = match[0]
    elif match := _no_emphasis(state, stop):
        state.pending += match[0]
    elif start == 0 and (match := _TASK.match(source)):
        state.pending += "☐ " if match[1] == " " else "☑ "
    elif match := next(filter(None, (each.match(source, start, stop) for each in _LINKS)), None):
        end = state.posMax
        state.pos, state.posMax = match.span(1)
        state.md.inline.tokenize(state)
        state.posMax = end
    else:
        return False
    state.pos = match.end()
    return True


def _no_emphasis(state: StateInline, stop: int) -> re.Match[str] | None:
    """Marks that CommonMark would take for emphasis, and that are part of what is said."""
    source, start = state.src, state.pos
    is_emphasized = any(each.open for each in state.delimiters)
    product = None if is_emphasized else _PRODUCT.match(source, start, stop)
    return product or _TIMES.match(source, start, stop) or _SPECIAL_NAME.match(source, start, stop)


def _settle_tags(state: StateCore) -> None:
    for block in state.tokens:
        tags = [token for token in block.children or () if token.type == "html_inline"]
        paired = _paired(tags)
        for at, tag in enumerate(tags):
            _settle(tag, at in paired)


def _paired(tags: list[Token]) -> set[int]:
    """The positions of the tags that open and close within their paragraph."""
    paired: set[int] = set()
    unclosed: dict[str, list[int]] = defaultdict(list)
    for at, tag in enumerate(tags):
        if (name := _TAG_NAME.match(tag.content)) and not tag.content.endswith("/>"):
            openings = unclosed[name[2].lower()]
            if not name[1]:
                openings.append(at)
            elif openings:
                paired |= {openings.pop(), at}
    return paired


def _settle(tag: Token, is_paired: bool) -> None:
    """A lone <s> or <title> would hide all the rest. It is a word, as in "List<String>"."""
    name = _TAG_NAME.match(tag.content)
    if name is None or name[2].lower() in _EMPTY_TAGS:  # a comment has no name
        return
    if is_paired and not _COMPONENT.fullmatch(tag.content):
        return
    if name[2] in _OFTEN_UNCLOSED:
        tag.content = " "
    elif is_paired or name[1] or "=" in tag.content or tag.content.endswith("/>"):
        tag.content = ""
    else:
        tag.type = "text"
