"""Write an Office equation on one line, so that ½ does not become 12."""

from collections.abc import Callable

from structsum.corpus.documents.ooxml.package import Element, is_on, setting
from structsum.corpus.documents.superscripts import grouped, subscript, superscript

_BEFORE = "(preceding-sibling::*[1] | parent::oMath/preceding-sibling::*[1])[last()]"
_CHARACTER_BEFORE = f"substring({_BEFORE}, string-length({_BEFORE}))"
_CHARACTER_AFTER = "substring(following-sibling::*[1], 1, 1)"
_CIRCUMFLEX, _OVERLINE, _UNDERLINE = "\u0302", "\u0305", "\u0332"


def equation(element: Element, text_of_run: Callable[[Element], str]) -> str:
    """The text of an equation.

    Args:
        element: An `oMath` or an `oMathPara`.
        text_of_run: Gives what can be seen of a run.
    """
    return _linear(element, {run: text_of_run(run) for run in element.iter("r")})


def _linear(element: Element, texts: dict[Element, str]) -> str:
    if not any(texts[run] for run in element.iter("r")):  # a hidden fraction leaves no bar
        return ""

    def each(tag: str) -> list[str]:
        return [_linear(child, texts) for child in element.iterfind(tag)]

    def part(tag: str) -> str:
        return "".join(each(tag))

    def scripts() -> str:
        return subscript(part("sub")) + superscript(part("sup"))

    match element.tag:
        case "r":
            return texts[element]
        case "f" if setting(element, "fPr/type") == "noBar":
            return f"{part('num')}; {part('den')}"
        case "f":
            fraction = f"{grouped(part('num'))}/{grouped(part('den'))}"
            if element.xpath(_CHARACTER_BEFORE).isdigit():  # 2 1/2
                return f" {fraction}"
            is_factor = element.xpath(_CHARACTER_AFTER).isalnum()  # half of m is not 1/2m
            return f"({fraction})" if is_factor else fraction
        case "sSub" | "sSup" | "sSubSup":
            return part("e") + scripts()
        case "sPre":
            return scripts() + part("e")
        case "limLow":
            return part("e") + subscript(part("lim"))
        case "limUpp":
            return part("e") + superscript(part("lim"))
        case "rad":
            return f"{superscript(part('deg'))}√{grouped(part('e'))}"
        case "nary":
            return f"{setting(element, 'naryPr/chr', '∫')}{scripts()} {part('e')}"
        case "func":
            argument = part("e")
            return part("fName") + ("" if argument.startswith("(") else " ") + argument
        case "d":
            inside = setting(element, "dPr/sepChr", "|").join(each("e"))
            opening = setting(element, "dPr/begChr", "(")
            return opening + inside + setting(element, "dPr/endChr", ")")
        case "acc":
            return part("e") + setting(element, "accPr/chr", _CIRCUMFLEX)
        case "bar":
            return part("e") + (_OVERLINE if setting(element, "barPr/pos") == "top" else _UNDERLINE)
        case "phant" if not is_on(setting(element, "phantPr/show", "on")):
            return ""
        case "m":
            return "; ".join(each("mr"))
        case "mr":
            return " ".join(each("e"))
        case "eqArr":
            return "; ".join(each("e"))
        case "oMathPara":
            return "; ".join(each("oMath"))
    return part("*")
