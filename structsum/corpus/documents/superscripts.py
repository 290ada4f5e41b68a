"""Write raised and lowered text so that it keeps its meaning: 10⁶ is not 106."""

import re

# Unicode has no raised q, and few capitals and lowered letters, that common fonts can show.
_RAISED = str.maketrans(
    "0123456789+-−–=()abcdefghijklmnoprstuvwxyzABDEGHIJKLMNOPRTUVW",
    "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂ",
)
_LOWERED = str.maketrans("0123456789+-−–=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ")
_ORDINAL = re.compile("st|nd|rd|th|ST|ND|RD|TH|ers?|res?|ères?|[eè]mes?|nde")
_MARK = re.compile(r"(?:\[[^\[\]]*\][,–\s-]*)+|[*∗†‡§¶®©™℠°ºª′″'’#$€£.,;:\s]+")
_WORD = re.compile(r"[^\W\d_]{2}")
_ONE_TERM = re.compile(r"\w+(?:\.\d+)?|\([^()]*\)")
_FEWEST_WORDS_OF_SMALL_PRINT = 3  # whole sentences are raised only to make them small


def superscript(text: str) -> str:
    """Raised text, in characters that show it to be raised.

    The ending of an ordinal stays plain, and so does what cannot be taken for a part of the word
    before it, such as ® or [12].

    Args:
        text: All of one raised run.

    Example:
        >>> "10" + superscript("-6"), "1" + superscript("st"), "2" + superscript("0.5")
        ('10⁻⁶', '1st', '2^(0.5)')
    """
    return text if _ORDINAL.fullmatch(text.strip()) else _shifted(text, _RAISED, "^")


def subscript(text: str) -> str:
    """Lowered text, in characters that show it to be lowered.

    Args:
        text: All of one lowered run.

    Example:
        >>> "H" + subscript("2") + "O", "T" + subscript("eff")
        ('H₂O', 'T_(eff)')
    """
    return _shifted(text, _LOWERED, "_")


def grouped(text: str) -> str:
    """What stands over or under a bar or a root's sign, in brackets unless it is one term."""
    text = text.strip()
    return text if _ONE_TERM.fullmatch(text) else f"({text})"


def _shifted(text: str, forms: dict[int, int], sign: str) -> str:
    core = text.strip()
    if not core or _MARK.fullmatch(core) or set(map(ord, core)) <= set(forms.values()):
        return text
    if sum(bool(_WORD.search(each)) for each in core.split()) >= _FEWEST_WORDS_OF_SMALL_PRINT:
        return text if text[0].isspace() else f" {text}"
    if all(ord(character) in forms or character in ", *†‡" for character in core):
        return text.translate(forms)
    return text.replace(core, f"{sign}({core})")
