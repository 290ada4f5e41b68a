"""The script of docs/references.md, as it is written there, against a server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import structsum
from tests.support.manual import blocks
from tests.support.runs import article, write_articles, write_lines

[SCRIPT] = blocks("docs/references.md", "python")
OUTPUT = Path("llm-extracts.jsonl")
HANG_UP = None


def completion(content, end="stop"):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": end}
    return 200, json.dumps({"choices": [choice]})


class Llm(BaseHTTPRequestHandler):
    """It picks the announcements, but for the requests, by number, in its server's `faults`."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        question, asked = body["messages"][-1]["content"], self.server.asked
        lines = question.split("\n")
        picks = [int(line.partition(".")[0]) for line in lines if "announced" in line]
        answer = self.server.faults.get(len(asked), completion(json.dumps(picks)))
        asked.append(question)
        self.server.callers.add((self.path, body["model"], self.headers["Authorization"]))
        if answer is not HANG_UP:
            self.send_response(answer[0])
            self.end_headers()
            self.wfile.write(answer[1].encode())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def llm(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_articles("articles.jsonl", range(6), title="The news")
    with HTTPServer(("127.0.0.1", 0), Llm) as server:
        server.asked, server.faults, server.callers = [], {}, set()
        monkeypatch.setenv("LLM_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1/")
        monkeypatch.setenv("LLM_MODEL", "picker")
        monkeypatch.setenv("LLM_API_KEY", "made-up")
        monkeypatch.setenv("no_proxy", "*")
        threading.Thread(target=server.serve_forever, args=[0.001]).start()
        yield server
        server.shutdown()


def run(script=SCRIPT):
    """The ids that were labelled. Each label must be the right one."""
    exec(script, {"__name__": "__main__"})
    documents = list(structsum.read(OUTPUT))
    for document in documents:
        wanted = article(int(document.id), with_extract=True)
        assert list(document.sentences) == wanted["sentences"]
        assert list(document.extract) == wanted["extract"]
    return sorted(document.id for document in documents)


def test_it_labels_each_document_once_and_says_by_whom(llm):
    assert run() == run() == list("012345")
    assert len(llm.asked) == 6
    assert llm.callers == {("/v1/chat/completions", "picker", "Bearer made-up")}
    first = json.loads(OUTPUT.read_text().splitlines()[0])
    assert (first["title"], first["labelled_by"]) == ("The news", "picker")


@pytest.mark.parametrize(
    "fault",
    [HANG_UP, (429, "{}"), (401, "{}"), (200, "<html>Log in"), (200, '{"error": "overloaded"}')],
    ids=str,
)
def test_it_stops_at_an_outage_and_goes_on_without_paying_twice(llm, fault):
    llm.faults[3] = fault
    with pytest.raises(SystemExit, match="Run this again"):
        run()
    assert not OUTPUT.exists()
    assert len(run()) == 6
    assert len(llm.asked) == 7
    assert llm.asked[3] == llm.asked[4]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        *((completion(text), "outside the 12") for text in ("[0, 1]", "[13]", "[-1]")),
        *((completion(text), "no list of numbers") for text in ("", None, "[2, ", "[true]", "2")),
        (completion("I cannot help, but [2] looks good."), "no list of numbers"),
        *((completion(text), "different sentences") for text in ("[]", "[2,2]", "[1,2,3,4]")),
        (completion("[2]", end="length"), "cut short"),
    ],
    ids=range(13),
)
def test_a_bad_answer_is_no_label_and_is_not_bought_again(llm, capsys, answer, cause):
    llm.faults[2] = answer
    assert len(run()) == len(run()) == 5
    assert len(llm.asked) == 6
    printed = capsys.readouterr().out
    assert cause in printed
    assert "5 model-labelled, 1 failed" in printed


def test_a_refused_document_does_not_hold_up_the_others_and_is_tried_again(llm, capsys):
    llm.faults[0] = 400, '{"error": "too many tokens"}'
    assert len(run()) == 5
    assert "too many tokens" in capsys.readouterr().out
    assert len(run()) == 6


def test_a_list_in_a_code_fence_is_an_answer(llm):
    write_articles("articles.jsonl", [0])
    picks = [index + 1 for index in article(0, with_extract=True)["extract"]]
    llm.faults[0] = completion(f"```json\n{picks}\n```\n")
    assert run() == ["0"]


def test_it_stops_spending_when_the_answers_are_bad(llm):
    write_articles("articles.jsonl", range(40))
    llm.faults = dict.fromkeys(range(40), completion("Here is a summary."))
    with pytest.raises(SystemExit, match="too few good answers"):
        run()
    assert len(llm.asked) == 6
    assert not OUTPUT.exists()


def test_a_trial_s_answers_are_used_again_and_another_model_s_are_not(llm, monkeypatch):
    assert len(run(SCRIPT.replace("300, 3", "2, 3"))) == 2
    assert len(run()) == len(llm.asked) == 6
    monkeypatch.setenv("LLM_MODEL", "other")
    run()
    assert len(llm.asked) == 12


def test_what_is_too_short_too_long_or_broken_is_not_sent(llm, capsys):
    others = [{"text": text} for text in ("", "It rained.", "The river rose. " * 2000)]
    write_lines("articles.jsonl", [article(0), *others, "{broken"])
    assert run() == ["0"]
    assert len(llm.asked) == 1
    printed = capsys.readouterr().out
    assert "row 5" in printed
    assert "3 too short or too long" in printed


def test_it_has_no_address_of_its_own(monkeypatch):
    assert "://" not in SCRIPT
    monkeypatch.delenv("LLM_BASE_URL")
    with pytest.raises(SystemExit, match="set LLM_BASE_URL"):
        run()
