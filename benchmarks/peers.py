"""The packaged summarizers, each as a function that gives the text of a summary."""

import re
from collections.abc import Callable

SUMY = {
    "LexRank": "lex_rank",
    "TextRank": "text_rank",
    "Lsa": "lsa",
    "Luhn": "luhn",
    "SumBasic": "sum_basic",
}


class GivenSentences:
    """sumy's own tokenizer needs NLTK's data, which is a download. This one needs none."""

    language = "english"

    def to_words(self, sentence: str) -> list[str]:
        return re.findall(r"[^\W\d_]+", sentence)


def sumy(name: str) -> Callable[[list[str], int], str]:
    from importlib import import_module

    from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
    from sumy.nlp.stemmers import Stemmer
    from sumy.utils import get_stop_words

    module = import_module(f"sumy.summarizers.{SUMY[name]}")
    summarizer = getattr(module, f"{name}Summarizer")(Stemmer("english"))
    summarizer.stop_words = get_stop_words("english")

    def summarize(sentences: list[str], count: int) -> str:
        paragraph = Paragraph([Sentence(each, GivenSentences()) for each in sentences])
        return "\n".join(map(str, summarizer(ObjectDocumentModel([paragraph]), count)))

    return summarize


def summa(sentences: list[str], count: int) -> str:
    from summa.summarizer import summarize

    scored = summarize("\n".join(sentences), ratio=1, scores=True)
    best = sorted(range(len(scored)), key=lambda index: -scored[index][1])[:count]
    return "\n".join(scored[index][0] for index in sorted(best))


def lede(text: str, characters: int) -> str:
    """It splits the text itself, and takes only a budget of characters."""
    from lede import summarize

    return summarize(text, max_length=characters).summary
