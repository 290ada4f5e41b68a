"""How measures are named and printed."""

from structsum.evaluation.rouge import MEASURES

TITLES = {name: name.replace("rouge", "ROUGE-") for name in MEASURES} | {"extract_f1": "Extract F1"}
_PARTS = {"precision": "P", "recall": "R", "fmeasure": "F"}


def title_of(measure: str) -> str:
    if measure == "extract_fmeasure":
        return TITLES["extract_f1"]
    name, _, part = measure.partition("_")
    return f"{TITLES[name]}-{_PARTS[part]}" if part else name.capitalize()


def number(value: float, measure: str, sign: str = "") -> str:
    """A length in words, or a share in points."""
    return f"{value:{sign}.1f}" if measure == "words" else f"{100 * value:{sign}.2f}"


def is_better(difference: float, measure: str) -> bool | None:
    """None for length, which is neither better nor worse."""
    return None if measure == "words" else (difference > 0) != (measure == "redundancy")
