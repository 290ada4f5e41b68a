"""What a reader made of a file, as a test wants to see it."""

import structsum


def quotable(*documents):
    """All that may be quoted from the documents, with white space folded."""
    lead = structsum.load("lead")
    summaries = lead.summarize_many(documents, sentences=99_999)
    return " ".join(" ".join(summary.text for summary in summaries).split())


def labelled(document):
    """Each block's kind and text."""
    return [(block.kind, document.text[block.start : block.end]) for block in document.blocks]
