import numpy as np
import pytest
from scipy import stats

from structsum.content.document import Document
from structsum.core.blocks import Notes
from structsum.corpus.options import ReadOptions
from structsum.evaluation.groups import MOST_GROUPS
from tests.support.reports import assess, night, report_of
from tests.support.tiny import articles

GOOD = [Document(each.text) for each in articles(10)]
HALVED = [Document(each.text[:250]) for each in GOOD]


@pytest.mark.parametrize(
    ("name", "documents", "missing", "measured", "finding"),
    [
        ("empty_share", [*GOOD[:8], Document(""), Document(" ")], [], 0.2, "2 of the 10 documents"),
        ("repeated_share", [GOOD[0]] * 10, [], 0.9, "9 of the 10 documents repeat"),
        ("missing_inputs", GOOD, ["wire/2026-03-02"], 1, "no file is at wire/2026-03-02"),
        ("length_change", HALVED, [], 0.625, "against 128 on earlier nights"),
        ("length_change", [Document(f"{d.text} {d.text}") for d in GOOD], [], 1, "is 256 words"),
    ],
)
def test_a_finding_warns_until_a_limit_decides(name, documents, missing, measured, finding):
    totals, nights = assess(documents)[0], [night(GOOD)]
    [warning] = report_of(totals, {}, nights, missing)["warnings"]
    assert finding in warning

    crossed = report_of(totals, {name: 0}, nights, missing)
    [check], [warning] = crossed["limits"], crossed["warnings"]
    assert (check["measured"], check["crossed"]) == (pytest.approx(measured, abs=0.02), True)
    assert warning.startswith(f"limit crossed: {name}")
    assert finding in warning

    allowed = report_of(totals, {name: check["measured"]}, nights, missing)
    assert (allowed["limits"][0]["crossed"], allowed["warnings"]) == (False, [])


def test_a_good_night_keeps_the_strictest_limits_even_if_it_is_the_first():
    limits = dict.fromkeys(("empty_share", "repeated_share", "missing_inputs", "length_change"), 0)
    for nights in ([], [night([Document("")])], [night(GOOD), night(HALVED), night(GOOD)]):
        report = report_of(assess(GOOD)[0], limits, nights)
        assert [check["crossed"] for check in report["limits"]] == [False] * 4
        assert report["warnings"] == []


def test_markup_is_warned_of_when_it_is_common_and_was_not_declared():
    page = [Document(f"<p>Rates rose {n}%.</p>") for n in range(2)]
    common, rare = assess([*page, *GOOD])[0], assess([page[0], *GOOD])[0]
    [warning] = report_of(common)["warnings"]
    assert warning.startswith("2 of the 12 texts hold HTML")
    assert "--text-format" in warning
    assert not report_of(common, settings={"reading": ReadOptions(text_format="html")})["warnings"]
    assert not report_of(rare)["warnings"]


def test_each_groups_gain_is_its_own_paired_test_corrected_for_the_others():
    desks = {"north": articles(40), "south": articles(25, 40), "tiny": articles(3, 70)}
    desks["unlabelled"] = articles(2, 80, summaries=[])
    documents = [
        Document(each.text, summaries=each.summaries, kept={"desk": desk})
        for desk, own in desks.items()
        for each in own
    ]
    totals, _ = assess(documents, "hits", report_by="desk")
    groups = report_of(totals, settings={"report_by": "desk"})["groups"]
    assert [(each["value"], each["documents"], each["scored"]) for each in groups] == [
        ("north", 40, 40),
        ("south", 25, 25),
        ("tiny", 3, 3),
        ("unlabelled", 2, 0),
    ]

    def rouge1(desk, model):
        return np.array([r["rouge1"]["fmeasure"] for r in assess(desks[desk], model)[1].values()])

    raw = [stats.ttest_rel(rouge1(d, "hits"), rouge1(d, "lead")).pvalue for d in ("north", "south")]
    north, south, tiny = (each["gain_over_lead"]["rouge1"] for each in groups[:3])
    assert min(north["p_value"], south["p_value"]) == pytest.approx(min(1, 2 * min(raw)))
    assert south["mean"] == pytest.approx(
        np.mean(rouge1("south", "hits") - rouge1("south", "lead"))
    )
    assert (tiny["verdict"], tiny["p_value"], groups[3]["gain_over_lead"]) == (
        "too_few",
        None,
        None,
    )


def test_groups_that_are_left_out_are_counted_and_so_is_a_field_that_nobody_has():
    documents = [
        Document(f"It rained in the town for {n} days.", id=n) for n in range(MOST_GROUPS + 5)
    ]
    for field, complaint in {"id": "leaves out 5 documents", "theme": "no document has"}.items():
        totals, _ = assess(documents, report_by=field)
        [warning] = report_of(totals, settings={"report_by": field})["warnings"]
        assert complaint in warning


def test_attachments_are_counted_as_not_read():
    mail = [Document(f"See file {n}.", notes=Notes(attachments=n)) for n in range(3)]
    [warning] = report_of(assess(mail[:2])[0] + assess(mail[2:])[0])["warnings"]
    assert warning.startswith(
        "2 of the 3 documents have attachments, 3 in all, which were not read"
    )


def test_a_night_of_text_that_is_not_prose_is_warned_of_and_crosses_its_limit():
    sheets = [Document(f"p {{ margin: {n}px; top: 0; }}") for n in range(3)]
    totals = assess(sheets)[0] + assess([Document("It rained in the town all day.")])[0]
    report = report_of(totals)
    assert report["risk"] == {
        "risky_share": 0.75,
        "by_tenth": [1, 0, 0, 0, 0, 0, 0, 0, 0, 3],
        "flaws": {"not_prose": 3},
    }
    [warning] = report["warnings"]
    assert warning.startswith("3 of the 4 summaries have a risk of 0.5 or more, most often for not")
    for limit, crossed in ((0.7, True), (0.75, False)):
        [check] = report_of(totals, limits={"risky_share": limit})["limits"]
        assert check["crossed"] == crossed
