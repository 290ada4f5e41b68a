"""Lines that only mark up the text around them: admonitions, callouts, components, shortcodes."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

LABEL_CLASS = "marker-label"

# A tag of MDX or Vue. Its attributes may hold code, with braces three deep.
_CODE = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
COMPONENT = rf"""</?[A-Z][a-z][\w.]*+(?:\s(?:[^<>{{}}"']|"[^"]*+"|'[^']*+'|{_CODE})*+)?/?>"""
SHORTCODE = r"\{\{[<%](?:(?!\{\{).)*?[>%]\}\}|\{%(?:(?!\{%).)*?%\}"  # Hugo's, and Liquid's

_LONGEST_MARKER = 5000  # characters that are searched for the end of one
_TITLED = (
    r"(?:!!!|\?\?\?\+?) *+[A-Za-z][\w -]*+\"(?P<title>[^\n]*)\"",  # MkDocs
    r"(?:!!!|\?\?\?\+?) *(?:[A-Za-z][\w-]*+|[a-z][\w-]*+ +(?P<title>[^\n]+))",
    r"===[+!]? +\"(?P<title>[^\n]*)\"",
    r":{3,}+ *+[\w-]*+(?:\[(?P<title>[^\n]*)\])? *+(?:\{[^\n]*\})? *+:*+",  # Docusaurus, pandoc
    r":{3,}+ *+(?:[\w-]++|\{[\w-]+\}) ++(?P<title>[^\n]+)",
    r"\[![A-Za-z][\w-]*\][+-]?(?: +(?P<title>[^\n]+))?",  # GitHub, Obsidian
    r"\[\[?_?(?:TOC|toc)_?\]?\]|\[!INCLUDE[^\n]*\]|\{:[^\n]*\}",
)
_LINE_END = r"[ \t]*+(?=\n|\Z)"
_ADMONITIONS = [re.compile(f"(?:{pattern}){_LINE_END}") for pattern in _TITLED]
_TAGS = re.compile(rf"(?:(?>{COMPONENT}|{SHORTCODE}|\{{\{{[^{{}}]*\}}\}})[ \t]*)++(?=\n|\Z)", re.S)
_CLOSING = re.compile(r"</|\{\{[<%] */|\{%-? *end")
_COMMENT = re.compile(
    rf"(?:\{{/\*.*?\*/\}}|\{{%-? *comment\b.*?endcomment *-?%\}}){_LINE_END}", re.S
)
_LISTING = re.compile(
    r"(?:\{%-?|\{\{<) *(highlight|codeblock|mermaid)\b[^\n]*\}\n(?P<code>.*?)"
    r"(?:\{%-? *end|\{\{< */ *)\1[^\n]*",
    re.DOTALL,
)
_SCRIPT = re.compile(
    r"(?P<code>(?:import (?:(?:[\w*$, ]|\{[^{}]*\})+ from )?(['\"])[^\n'\"]+\2;?(?=[ \t]*(?:\n|\Z))"
    r"|export (?:(?:const|let|var) \w+ *=|(?:default )?(?:async )?function\b[\w ]*\()"
    r"[^\n]*(?:\n+[ \t})\]][^\n]*)*))"
)


def markers_plugin(parser: MarkdownIt) -> None:
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.before("fence", "marker", _marker, {"alt": interrupts})


def _marker(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    start = state.bMarks[line] + state.tShift[line]
    if state.is_code_block(line) or state.src[start : start + 1] not in "!?=:[{<ie":
        return False
    patterns = (_COMMENT, _LISTING, _SCRIPT, _TAGS, *_ADMONITIONS)
    stop = state.src.find("\n", start + _LONGEST_MARKER)
    stop = state.eMarks[end - 1] if stop < 0 else min(stop, state.eMarks[end - 1])
    match = next(filter(None, (each.match(state.src, start, stop) for each in patterns)), None)
    if match is None:
        return False
    if silent:  # a tag on a line of its own may be a word of a wrapped sentence
        follows_sentence = state.getLines(line - 1, line, 0, False).rstrip().endswith((".", ":"))
        return (
            match.re not in (_TAGS, _SCRIPT) or follows_sentence or bool(_CLOSING.match(match[0]))
        )
    state.line = line + match[0].count("\n") + 1
    parts = match.groupdict()
    if "code" in parts:
        state.push("code_block", "code", 0).content = parts["code"]
        return True
    if title := parts.get("title"):
        state.push("label_open", "p", 1).attrSet("class", LABEL_CLASS)
        label = state.push("inline", "", 0)
        label.content, label.children, label.map = title, [], [line, line + 1]
        state.push("label_close", "p", -1)
    if match.re is not _COMMENT and not _CLOSING.match(match[0]):
        _indented_content(state, state.sCount[line], end)
    return True


def _indented_content(state: StateBlock, indent: int, end: int) -> None:
    """What is indented under a marker is its content, and is not code."""
    first = stop = state.skipEmptyLines(state.line)
    while stop < end and (state.isEmpty(stop) or state.sCount[stop] > indent):
        stop += 1
    if stop <= first:
        return
    outer = state.blkIndent, state.lineMax
    state.blkIndent = min(state.sCount[at] for at in range(first, stop) if not state.isEmpty(at))
    state.lineMax = stop
    state.push("marked_open", "div", 1)
    state.md.block.tokenize(state, first, stop)
    state.push("marked_close", "div", -1)
    state.blkIndent, state.lineMax = outer
    state.line = stop
