"""Model-written documents that are hard on the review page, and a reader of what a page holds."""

import json
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

REPORT = """# Ferry report

DENBY, England (Reuters) -- The new ferry made its first
crossing on Monday. It carried 212 passengers and "two very calm dogs".

## Costs

The council paid 4.1 million pounds for the boat. Fares will stay the same until May.

| Year | Fare |
|---|---|
| 2025 | 3.10 |

- Children under five travel free of charge.
- Bicycles cost one pound more.
"""
MEETING = """Ann: Good morning, everyone. The pier needs new lights before the winter.
Bob: I have a quote of nine thousand pounds for them.
Ann: That is within the budget. We will order them on Friday.
Bob: Then I will tell the harbour master today.
"""
HOSTILE = [
    "It ends </script><script>document.title = 'run'</script> here.",
    "<!-- <script> opens a comment, and <img src=x onerror=\"document.title = 'run'\"> is text.",
    "A line\u2028and a paragraph\u2029end inside,\x85with a\ttab, \x00 and \x1b[2J.",
    "The sum is \u202e000,1 pounds and the override is never closed.",
    "{{ 7 * 7 }} &amp; ${1} \\u0041 \\ \U0001f600 stay as they are.",
]
ARABIC = [
    "BBC قالت إن العبارة الجديدة بدأت رحلتها الأولى يوم الاثنين.",
    "ونقلت 212 راكبا إلى الجزيرة.",
    "وستبقى الأسعار كما هي حتى شهر مايو.",
]
CHINESE = ["新渡轮于周一首次出航。", "它载有二百一十二名乘客。", "票价在五月之前保持不变。"]


def documents_in(page):
    content = LexborHTMLParser(Path(page).read_text("utf-8")).css_first("#content").text()
    return json.loads(content)["documents"]
