"""The review page: one file that holds its documents, its style and its script."""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files

import msgspec

from structsum.reports.pages import render
from structsum.reports.review_documents import ReviewDocument
from structsum.text.languages import ENGLISH

_SCRIPTS = ("text.js", "work.js", "views.js", "main.js")  # each uses those before it


def review_page(
    documents: Sequence[ReviewDocument], language: str, warnings: Sequence[str]
) -> bytes:
    """The page. Its policy lets its own script run, by that script's hash, and nothing else.

    Args:
        documents: What to review.
        language: The code of the language that they were summarized in.
        warnings: About what could not be read.
    """
    content = msgspec.to_builtins(documents)
    folder = files("structsum.reports") / "templates" / "review"
    script = "".join((folder / name).read_text("utf-8") for name in _SCRIPTS)
    return render(
        "review/page.html",
        # The browser stores work under this name, so a page of other content never sees it.
        content={"name": sha256(ascii(content).encode()).hexdigest(), "documents": content},
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        # English is also what a text in no named language is read as.
        language="" if language == ENGLISH else language,
        has_queries=any(each.record.query for each in documents),
        warnings=warnings,
    )
