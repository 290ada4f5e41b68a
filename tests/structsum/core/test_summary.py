import json

import structsum

TEXT = "Ferries <b>cost</b> $5 & $9\x1b now. The council met on Monday to talk about the fares."


def test_to_dict_is_plain_json_with_the_text():
    summary = structsum.summarize(TEXT, explain=True)
    record = summary.to_dict()
    assert json.loads(json.dumps(record)) == record
    assert list(record) == ["status", "summary", "sentences", "explanation"]
    assert record["summary"] == summary.text


def test_a_notebook_shows_the_sentences_in_order_and_as_text():
    page = structsum.summarize(TEXT, model="lead")._repr_html_()
    assert page.index(r"&lt;b&gt;cost&lt;/b&gt; $5 &amp; $9\x1b now.") < page.index("The council")
    assert "nothing_fits" in structsum.summarize(TEXT, model="lead", words=1)._repr_html_()
