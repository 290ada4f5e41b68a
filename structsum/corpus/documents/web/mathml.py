"""Write a MathML formula on one line, so that ½ does not become 12."""

import re

from selectolax.lexbor import LexborNode

from structsum.corpus.documents.superscripts import grouped, subscript, superscript

_UNSEEN = ("annotation", "annotation-xml", "mphantom", "none", "mprescripts")
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065))
_NO_BAR = re.compile(r"0+(?:\.0*)?[a-z%]*")
_RELATIONS = frozenset("=<>≤≥≠≈≡∼∈→")


def formula(node: LexborNode) -> str:
    """The text of a `<math>` element, or of one inside it."""
    tag = node.tag
    if node.is_text_node:
        return (node.text_content or "").strip()
    if not node.is_element_node or tag in _UNSEEN:
        return ""
    if tag == "mtext":
        return node.text()
    children = [each for each in node.iter(include_text=True) if not each.is_empty_text_node]
    parts = [formula(child) for child in children if not child.is_comment_node]
    match tag, parts:
        case "mo", [sign]:
            return f" {sign} " if sign in _RELATIONS else sign.translate(_INVISIBLE_OPERATORS)
        case "mi", [name] if len(name) > 1:  # a function, such as sin
            return f" {name} "
        case "mspace", _:
            return " "
        case "msup" | "mover", [base, above]:
            return base.rstrip() + superscript(above.strip())
        case "msub" | "munder", [base, below]:
            return base.rstrip() + subscript(below.strip())
        case "msubsup" | "munderover", [base, below, above]:
            return base.rstrip() + subscript(below.strip()) + superscript(above.strip())
        case "mmultiscripts", [base, *scripts]:
            return _with_scripts(base, scripts, [child.tag for child in children[1:]])
        case "mfrac", [above, below] if _NO_BAR.fullmatch(node.attrs.sget("linethickness")):
            return f"{above}; {below}"  # as in a binomial coefficient, which is no quotient
        case "mfrac", [above, below]:
            fraction = f"{grouped(above)}/{grouped(below)}"
            if _neighbour(node, "next") not in (None, "mo", "mtext", "mspace", "annotation"):
                return f"({fraction})"
            return f" {fraction}" if _neighbour(node, "prev") == "mn" else fraction  # 2 1/2
        case "msqrt", _:
            return f"√{grouped(''.join(parts))}"
        case "mroot", [base, degree]:
            return f"{superscript(degree)}√{grouped(base)}"
        case "mfenced", _:
            inside = _separated(parts, "".join(node.attrs.sget("separators", ",").split()))
            return node.attrs.sget("open", "(") + inside + node.attrs.sget("close", ")")
        case "mtr", _:
            return " ".join(parts)
        case "mtable", _:
            return "; ".join(parts)
    return "".join(parts)


def _neighbour(node: LexborNode, side: str) -> str | None:
    """The tag of the element on the side "prev" or "next"."""
    while (node := getattr(node, side)) is not None and not node.is_element_node:
        pass
    return None if node is None else node.tag


def _separated(parts: list[str], separators: str) -> str:
    """The parts with a separator between each two. The last separator is repeated."""
    marks = separators + separators[-1:] * len(parts)
    between = [f"{mark} " if mark in ",;" else mark for mark in marks]
    return "".join(parts[:1] + list(map(str.__add__, between, parts[1:])) if marks else parts)


def _with_scripts(base: str, scripts: list[str], tags: list[str | None]) -> str:
    """Scripts come in pairs, lowered then raised. Those after `<mprescripts>` stand in front."""
    split = tags.index("mprescripts") if "mprescripts" in tags else len(tags)
    after, before = (
        "".join((superscript if at % 2 else subscript)(each) for at, each in enumerate(side))
        for side in (scripts[:split], scripts[split + 1 :])
    )
    return before + base + after
