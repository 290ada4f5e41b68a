import pytest

from structsum.corpus.markup import holds_markup


@pytest.mark.parametrize(
    "text",
    ["<P>One.</P>", "One.<br/>Two.", '<img src="a.png">', "It&#8217;s", "a&nbsp;b", "caf&eacute;"],
)
def test_tags_and_entities_are_markup(text):
    assert holds_markup(text)


@pytest.mark.parametrize(
    "text", ["", "a <b and c> d", "List<T>", "Jo <jo@example.org>", "R&D; AT&T; Q&A;", "<unk> ran"]
)
def test_other_brackets_and_ampersands_are_not(text):
    assert not holds_markup(text)
