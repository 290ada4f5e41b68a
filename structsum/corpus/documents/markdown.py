"""Markdown, which is rendered as HTML and then read as any HTML is."""

import re
from functools import cache
from html import escape
from io import BufferedReader
from typing import Any, cast

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from structsum.core.blocks import CAPTION, CODE, FRONT_MATTER, HEADING
from structsum.core.folding import folded
from structsum.corpus.documents.markdown_syntax.inline import inline_plugin
from structsum.corpus.documents.markdown_syntax.markers import LABEL_CLASS, markers_plugin
from structsum.corpus.documents.prose import is_prose
from structsum.corpus.documents.web.passages import html_passages
from structsum.corpus.isolation import parse_in_child
from structsum.corpus.limits import too_deep
from structsum.corpus.options import ReadOptions
from structsum.corpus.parsed import Parsed, Passage
from structsum.corpus.streams import decode, whole_text

_MARKDOWN_LEVEL = 8  # counts as this many, since each one slows the parser on a run of brackets
_DIGITS_OF_YEAR = 4  # "1990. That was …" is a list in CommonMark, which would lose the number

_FENCED = re.compile(
    r"\s*+(?:---+[ \t]*\n(.*?)^(?:---+|\.\.\.)|\+\+\+[ \t]*\n(.*?)^\+\+\+)[ \t]*$", re.S | re.M
)
# A line of YAML or TOML: a key, or what may follow one. Between two rules there may be prose too.
_SETTING = re.compile(r"""[\s#\[\]}]|- |["']?[\w.:$@/-]+(?: [\w-]+){0,2}["']? *(?::(?!\S)|=)|$""")
_KEY = re.compile(r"""^["']?[\w.$@-][^\n:=]*[:=]""", re.MULTILINE)
_TITLE = re.compile(r"^[Tt]itle *[:=] *+(?:[>|]-?\n)?(.+(?:\n +\S.*)*)", re.MULTILINE)
_QUOTED = re.compile(r"""(["'])(.*)\1""")
_PROSE_DIRECTIVE = re.compile(  # MyST writes an admonition as a fence
    r"\{(?:admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning)\}(.*)"
)


def parse(file: BufferedReader, options: ReadOptions) -> Parsed:
    return from_text(whole_text(decode(file, options), options), options)


def from_text(markdown: str, options: ReadOptions) -> Parsed:
    """The passages and the title of some Markdown."""
    return parse_in_child(_parse, markdown, options)


def _parse(markdown: str, options: ReadOptions) -> Parsed:
    settings, body = _split_front_matter(re.sub("\r\n?", "\n", markdown))
    rendered = html_passages(_as_html(body, options), options, {f".{LABEL_CLASS}": CAPTION})
    passages = cast(list[Passage], rendered.content)
    title = _title_in(settings)
    firsts = [at for at, each in enumerate(passages) if (each.kind, each.level) == (HEADING, 1)]
    if firsts and all(each.kind == CODE for each in passages[: firsts[0]]):
        title = folded(passages[firsts[0]].text)
        if len(firsts) == 1:  # or else it heads the first section too
            passages[firsts[0]] = Passage(title, FRONT_MATTER)
    return Parsed([Passage(settings, FRONT_MATTER), *passages] if settings else passages, title)


def _split_front_matter(markdown: str) -> tuple[str, str]:
    if fenced := _FENCED.match(markdown):
        settings = (fenced[1] or fenced[2] or "").strip()
        is_yaml = _KEY.search(settings) and all(map(_SETTING.match, settings.split("\n")))
        if fenced[2] or is_yaml:
            return settings, markdown[fenced.end() :]
    return "", markdown


def _title_in(settings: str) -> str | None:
    title = folded(found[1]) if (found := _TITLE.search(settings)) else ""
    if quoted := _QUOTED.match(title):
        title = quoted[2].replace('\\"', '"') if quoted[1] == '"' else quoted[2].replace("''", "'")
    return title or None


def _as_html(markdown: str, options: ReadOptions) -> str:
    deepest = options.max_depth // _MARKDOWN_LEVEL + 2
    parser = _markdown_parser(deepest)
    environment: dict = {}
    try:
        tokens = parser.parse(markdown, environment)
    except RecursionError:
        raise too_deep(options) from None
    if any(token.level >= deepest for token in tokens):  # the parser drops what lies deeper
        raise too_deep(options)
    for at, token in enumerate(tokens):
        if token.type == "fence" and (directive := _PROSE_DIRECTIVE.match(token.info.strip())):
            content = re.sub(r"\A(?::[\w-]+:.*\n)+", "", token.content)  # its options
            token.type, token.content = (
                "html_block",
                _as_html(f"{directive[1]}\n\n{content}", options),
            )
        elif token.type == "label_open" and is_prose(tokens[at + 1].content):
            token.attrs.clear()
        elif token.type == "list_item_open" and len(token.info) == _DIGITS_OF_YEAR:
            year = Token("text", "", 0, content=f"{token.info}{token.markup} ")
            if tokens[at + 1].type == "paragraph_open":
                tokens[at + 2].children = [year, *(tokens[at + 2].children or ())]
    return parser.renderer.render(tokens, parser.options, environment)


@cache
def _markdown_parser(deepest: int) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": deepest + 1})
    parser.enable(["table", "strikethrough"]).use(footnote_plugin).use(deflist_plugin)
    # With these settings "$5 or $10" is no formula.
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, allow_blank_lines=False)
    parser.use(amsmath_plugin).use(markers_plugin).use(inline_plugin)
    for name in ("footnote_ref", "footnote_anchor"):
        parser.add_render_rule(name, lambda *_: "")
    parser.add_render_rule("code_block", _indented)
    parser.add_render_rule("math_inline", _formula_in_sentence)
    for name in ("math_block", "math_block_label", "amsmath"):
        parser.add_render_rule(name, _formula_on_its_own)
    return parser


def _indented(renderer: Any, tokens: list, index: int, *_: object) -> str:
    """People indent prose too, and a bare `<pre>` is code only if it holds no sentences."""
    return f"<pre>{escape(tokens[index].content)}</pre>"


def _formula_in_sentence(renderer: Any, tokens: list, index: int, *_: object) -> str:
    """It stays as it was typed, signs and all."""
    return escape(f"${tokens[index].content}$")


def _formula_on_its_own(renderer: Any, tokens: list, index: int, *_: object) -> str:
    return f"<pre><code>{escape(tokens[index].content)}</code></pre>"
