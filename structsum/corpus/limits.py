"""Checks of the limits on size, nesting and expansion, and the errors that readers share."""

from structsum.content.document import Document
from structsum.core.errors import InputError
from structsum.corpus.options import ReadOptions

FREE_EXPANSION = 32 << 20  # bytes that any file may grow to, however well it is compressed


def damaged(cause: object) -> InputError:
    return InputError("damaged_file", f"the file is cut short or corrupt ({cause}); get a new copy")


def needs_password() -> InputError:
    return InputError("needs_password", "the file is locked by a password; save a copy without one")


def too_large(options: ReadOptions) -> InputError:
    return InputError(
        "too_large",
        f"the record has over {options.max_record_size:,} characters; "
        "cut it up, or raise --max-record-size",
    )


def too_deep(options: ReadOptions) -> InputError:
    return InputError(
        "too_deep",
        f"the record is nested too deeply (the limit is {options.max_depth} levels); "
        "flatten it, or raise --max-depth",
    )


def check_size(characters: int, options: ReadOptions) -> None:
    """Refuse a record that has too many characters."""
    if characters > options.max_record_size:
        raise too_large(options)


def check_expansion(expanded: int, stored: int, options: ReadOptions) -> None:
    """Refuse a file whose `stored` bytes have grown to too many."""
    if expanded > max(FREE_EXPANSION, stored * options.max_expansion):
        raise InputError(
            "expands_too_far",
            f"the file expands to over {options.max_expansion} times its size; "
            "if that is right, raise --max-expansion",
        )


def check_record(record: dict, options: ReadOptions) -> None:
    """Refuse a record that is nested too deeply or holds too many characters."""
    size = 0
    level: list = [record]
    for _ in range(options.max_depth):
        below = []
        for container in level:
            for value in container.values() if isinstance(container, dict) else container:
                kind = type(value)  # faster than isinstance, and this loop sees every value
                if kind is str or kind is bytes:
                    size += len(value)
                elif kind is list or kind is dict:
                    below.append(value)
        check_size(size, options)
        if not below:
            return
        level = below
    raise too_deep(options)


def check_sentences(document: Document, options: ReadOptions) -> None:
    """Refuse a document that has too many sentences."""
    if document.sentences is not None:
        count = len(document.sentences)
    elif len(document.text) <= options.max_sentences:
        return  # too short to cross the limit, so not worth splitting here
    else:
        from structsum.text.characters import encode
        from structsum.text.sentences import sentence_spans

        count = len(sentence_spans(encode([document.text])).starts)
    if count > options.max_sentences:
        raise InputError(
            "too_many_sentences",
            f"the document has {count:,} sentences, over the limit of {options.max_sentences:,}; "
            "cut it up, or raise --max-sentences",
        )
