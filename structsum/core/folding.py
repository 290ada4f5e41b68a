"""Fold white space."""


def folded(text: str) -> str:
    """The text with each run of white space as one space, and none at its ends."""
    # Few texts need it, and looking is quicker. The only printable white space is " ".
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())
