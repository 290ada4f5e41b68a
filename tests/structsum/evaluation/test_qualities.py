import pytest

from structsum.evaluation.qualities import quality_scores

EXTRACT = "The river flooded.\nThe mayor resigned."


@pytest.mark.parametrize(
    ("summary", "redundancy", "coverage", "balance"),
    [
        (EXTRACT, 0, 1, 1),
        ("The river flooded.\nRivers are flooding.", 0.5, 0.5, 0),
        ("The mayor saw the river.", 0, 0.5, 1),
        ("", 0, 0, 1),
    ],
)
def test_the_three_qualities_tell_summaries_apart(summary, redundancy, coverage, balance):
    assert quality_scores([summary], [EXTRACT]).tolist() == [[redundancy, coverage, balance]]


def test_redundancy_within_a_line_shows_once_it_is_split():
    summary = "The river flooded. The river flooded."
    assert quality_scores([summary], [EXTRACT])[0, 0] == 0
    assert quality_scores([summary], [EXTRACT], split_summaries=True)[0, 0] == 0.5
