import pytest

from structsum.corpus.documents.bibliography import bibliography

DEMAND = "We will close your account on 1 March 2027, because the payments of 2026 were not made."
STYLES = {
    "author and year": ["Reed, A. (1998). Rust and its causes. Canal Press.", "Lock, B. (2004a)."],
    "numbered": ["[1] A. Reed, “Rust and its causes,” J. Canals, vol. 3, pp. 1–9, 1998."],
    "medical": ["1. Reed A, Lock B. Rust and its causes. J Canals. 1998;3(2):1-9."],
    "in pieces": ["Ann Reed and Bo Lock. 1998. Rust", "and its causes. Canal Press."],
    "Chinese": ["[1] 李明．桥梁的锈蚀［J］．运河学报，1998，3(2)：1-9．"],
}


def found(*texts):
    return sorted(bibliography(list(texts), [False] * len(texts)))


@pytest.mark.parametrize("entries", STYLES.values(), ids=STYLES)
@pytest.mark.parametrize("heading", ["References", "7. Bibliography:", "REFERENCE"])
def test_a_bibliography_runs_from_its_heading_to_the_prose_after_it(heading, entries):
    assert found(DEMAND, heading, *entries, DEMAND) == list(range(1, 2 + len(entries)))


@pytest.mark.parametrize(
    "texts",
    [
        ["Reference:", "AB-1234", DEMAND],
        ["Reference", "2027/0418", "12 January 2027", "Dear Ms Reed,", DEMAND],
        ["References:", "Your letters of May 4, 2026, and June 12, 2026.", "We agree."],
        ["References", "Our letter (2026).", DEMAND, DEMAND, "The Harbour Act (1998) applies."],
        ["References", "Ann Reed, my manager from 2019 to 2024.", "Bo Lock, harbour master."],
        ["References"],
    ],
)
def test_what_is_not_made_of_citations_is_no_bibliography(texts):
    assert found(*texts) == []


def test_a_heading_ends_a_bibliography():
    texts = ["References", *STYLES["numbered"], "Tables", "Rust, 1998."]
    assert bibliography(texts, [True, False, True, False]) == {0, 1}
