"""The review page in Chromium, worked as a person would."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import structsum
from structsum.cli import main
from tests.support.review import ARABIC, CHINESE, HOSTILE, MEETING, REPORT, documents_in
from tests.support.runs import flags, write_articles, write_lines

pytestmark = pytest.mark.integration

OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
STORAGE_OFF = """Object.defineProperty(window, "localStorage", {
    get() { throw new DOMException("denied", "SecurityError"); } });"""
FILL_STORAGE = """() => {
    for (let size = 1 << 22, name = 0; size; ) {
        try { localStorage.setItem(name++, "x".repeat(size)); } catch { size >>= 1; }
    } }"""


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.fail("chromium is missing: run tests/integration/install-tools")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def visit(browser, tmp_path, monkeypatch):
    """Opens a file in a tab of one profile. No tab may fetch anything, or have an error."""
    monkeypatch.chdir(tmp_path)
    contexts, troubles = [], []

    def visit(path, before="", **device):
        if not contexts:
            contexts.append(browser.new_context(offline=True, **device))
            contexts[0].set_default_timeout(15_000)
            contexts[0].clock.install()
            contexts[0].add_init_script(before)
        page, url = contexts[0].new_page(), Path(path).resolve().as_uri()
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("console", lambda message: troubles.append(message.text))
        page.on("request", lambda request: request.url == url or troubles.append(request.url))
        page.goto(url)
        return page

    yield visit
    contexts[0].close()
    assert troubles == []


def review(source, output="review.html", model="lead", sentences=1, **more):
    given = flags(input=source, output=output, model=model, sentences=sentences, **more)
    assert main(["review", *given]) == 0
    return output


def articles(count=3, **more):
    return review(write_articles("in.jsonl", range(count)), **more)


def press(page, keys):
    """Each after a second's thought."""
    for key in keys.split():
        page.clock.fast_forward(1000)
        page.keyboard.press(key)


def marked(page):
    rows = page.locator("[aria-checked=true]")
    return rows.evaluate_all("rows => rows.map(row => Number(row.dataset.index))")


def download(page, act=None):
    with page.expect_download() as started:
        act() if act else press(page, "d")
    assert started.value.suggested_filename == "extracts.jsonl"
    started.value.save_as("extracts.jsonl")
    return [json.loads(line) for line in Path("extracts.jsonl").read_text("utf-8").splitlines()]


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_by_keyboard_alone_only_what_was_confirmed_goes_to_training(visit):
    page = visit(articles(5))
    records = [each["record"] for each in documents_in("review.html")]
    press(page, "d")
    expect(page.locator("#message")).to_contain_text("nothing to download")
    press(page, "Space ArrowDown j Space End Space Enter")  # the first: three marks changed
    press(page, "s Enter")  # the second is skipped, and the third is right as it is
    press(page, "j Space ArrowRight")  # the fourth is changed but not confirmed
    assert download(page) == [records[0] | {"extract": [2, 11]}, records[2] | {"extract": [0]}]
    expect(page.locator("#message")).to_contain_text("lacks 1 that you changed")
    assert structsum.train(structsum.read("extracts.jsonl"), init="general").labels == "extract"

    press(page, "c Enter")
    expect(page.locator("#message")).to_contain_text("Mark at least one")
    press(page, "c Tab Tab Tab Enter")  # undo, and on to the button
    expect(page.locator("#all")).to_have_text("4 of 5")  # which was left open
    press(page, "Enter")
    expect(page.locator("#tally")).to_contain_text("4 confirmed, 1 skipped. In 2 you kept")
    press(page, "Tab Tab Enter j Space")  # back to the first, which must be confirmed again
    assert [each["id"] for each in download(page)] == [each["id"] for each in records[2:]]


def test_a_double_click_or_a_held_key_confirms_one_document(visit):
    page = visit(articles(4))
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 60)
    page.locator("#confirm").dblclick()
    for _ in range(3):
        page.clock.fast_forward(1000)
        page.keyboard.down("Enter")
    expect(page.locator("#confirmed-count")).to_have_text("2")


def test_work_survives_a_reload_and_is_shared_by_tabs_but_not_by_pages(visit):
    page, other_tab = visit(articles()), visit("review.html")
    press(page, "j Space Enter End Space")
    expect(other_tab.locator("#confirmed-count")).to_have_text("1")
    page.reload()
    expect(page.locator("#all")).to_have_text("2 of 3")
    assert marked(page) == [0, 11]
    assert [each["extract"] for each in download(page)] == [[0, 1]]

    articles(4, overwrite=True)
    page.reload()
    expect(page.locator("#all")).to_have_text("1 of 4")
    expect(page.locator("#confirmed-count")).to_have_text("0")
    assert marked(page) == [0]


def test_without_storage_it_says_so_and_still_works(visit):
    page = visit(articles(), before=STORAGE_OFF)
    expect(page.get_by_role("alert")).to_contain_text("not being saved")
    press(page, "Enter")
    page.once("dialog", lambda dialog: dialog.dismiss())
    with page.expect_event("dialog"):
        page.close(run_before_unload=True)
    assert len(download(page)) == 1


def test_when_storage_fills_up_it_says_so_and_catches_up_later(visit):
    page = visit(articles())
    expect(page.locator("#storage-warning")).to_be_hidden()
    page.evaluate(FILL_STORAGE)
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("not being saved")
    page.evaluate("localStorage.clear()")
    press(page, "ArrowRight")
    expect(page.locator("#storage-warning")).to_be_hidden()
    page.reload()
    expect(page.locator("#confirmed-count")).to_have_text("1")


def test_hostile_text_and_any_script_come_back_as_they_went_in(visit):
    texts = [HOSTILE, ARABIC, CHINESE, ["W" * 500 + ".", "It is long."]]
    rows = [{"id": "__proto__", "title": each[0], "sentences": each} for each in texts]
    page = visit(review(write_lines("in.jsonl", rows)), **PHONE)
    for document in documents_in("review.html"):
        sentences, shown = document["record"]["sentences"], page.locator(".sentence")
        direction = shown.first.evaluate("row => getComputedStyle(row).direction")
        assert direction == ("rtl" if sentences == ARABIC else "ltr")
        assert shown.first.text_content() == sentences[0]
        if sentences == HOSTILE:
            expect(shown.nth(3)).to_contain_text("\\u202e000,1")
        assert fits(page)
        press(page, "j Space Enter")
    assert fits(page)
    found = download(page)
    assert len(found) == 4
    assert all(row | {"extract": [0, 1]} in found for row in rows)
    assert len(list(structsum.read("extracts.jsonl"))) == 4
    assert page.title() == "Review · structsum"


def test_the_policy_lets_no_other_script_run(visit):
    path = Path(articles())
    path.write_text(path.read_text("utf-8").replace("const LEAP", "const  LEAP"), "utf-8")
    page = visit(articles(output="plain.html")).context.new_page()
    page.goto(path.resolve().as_uri())
    expect(page.locator("#no-script")).to_be_visible()
    expect(page.locator("#app")).to_be_hidden()


def test_on_a_phone_with_headings_and_speakers(visit):
    Path("report.md").write_text(REPORT)
    Path("meeting.txt").write_text(MEETING)
    page = visit(review("report.md"), **PHONE)
    expect(page.get_by_role("heading")).to_have_text(["Ferry report", "Costs"])
    expect(page.locator(".aside").last).to_contain_text("3.10")
    page.get_by_role("heading", name="Costs").tap()
    page.get_by_role("checkbox", name="The council paid").tap()
    page.locator("summary").tap()
    expect(page.locator("#picks li")).to_contain_text(["The new ferry", "The council paid"])
    page.locator("#confirm").tap()
    [record] = download(page, page.locator("#download-all").tap)
    assert [record["sentences"][index][:11] for index in record["extract"]] == [
        "The new fer",
        "The council",
    ]

    page = visit(review("meeting.txt", "meeting.html"))
    expect(page.locator(".speaker")).to_have_text(["Ann", "Bob", "Ann", "Bob"])
    for name in ("previous", "next", "download", "clear", "skip", "confirm"):
        expect(page.locator(f"#{name}")).to_be_in_viewport(ratio=1)


def test_a_document_of_thousands_of_sentences(visit):
    crossings = " ".join(f"Crossing {number} left on time." for number in range(100))
    Path("log.md").write_text("".join(f"## Week {n}\n\n{crossings}\n\n" for n in range(50)))
    page = visit(review("log.md", model="general"))
    press(page, "c h h Space End Space")
    expect(page.locator(":focus")).to_be_in_viewport(ratio=1)
    page.locator("#picks button").first.click()
    expect(page.locator(":focus")).to_be_in_viewport(ratio=1)
    press(page, "Enter")
    [record] = download(page)
    assert (len(record["sentences"]), record["extract"]) == (5050, [203, 5049])
