import pytest

from structsum.corpus.documents.markdown import from_text
from structsum.corpus.options import ReadOptions
from tests.support.marked_up import marked_up

NOTES = """---
title: "Tides: a log"
tags:
- ferries
---
import {Tabs,
  Tab} from '@theme/Tabs';

# Ferry runs aground {#top}

It stuck *fast*,[^1] said
[the captain](a.html).

## Fares

- Fares rose
  - Twice
- [x] Riders told

```python
x = 1
```

$$
a^2
$$

| Year | Note |
|---|---|
| 2025 | 3 |
| 2026 | The fare went up again. |

[^1]: By radio.
"""


def parsed(markdown):
    return from_text(markdown, ReadOptions())


def prose(markdown):
    return [each.text for each in parsed(markdown).content if each.kind in ("paragraph", "item")]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_each_block_is_labelled(line_end):
    document = parsed(NOTES.replace("\n", line_end))
    assert document.title == "Ferry runs aground"
    assert [passage[:3] for passage in document.content] == [
        ('title: "Tides: a log"\ntags:\n- ferries', "front_matter", None),
        ("import {Tabs,\nTab} from '@theme/Tabs';", "code", None),
        ("Ferry runs aground", "front_matter", None),
        ("It stuck fast, said the captain.", "paragraph", None),
        ("Fares", "heading", 2),
        ("Fares rose", "item", 1),
        ("Twice", "item", 2),
        ("☑ Riders told", "item", 1),
        ("x = 1", "code", None),
        ("a^2", "code", None),
        ("Year | Note", "table", None),
        ("2025 | 3", "table", None),
        ("2026", "table", None),
        ("The fare went up again.", "paragraph", None),
        ("By radio.", "footnote", None),
    ]


@pytest.mark.parametrize(
    ("markdown", "title", "headings"),
    [
        ("Tides\n=====\n\nText.", "Tides", []),
        ("[![badge](a.svg)](b)\n\n# Tides\n\nText.", "Tides", []),
        ("# One\n\nText.\n\n# Two\n\nText.", "One", ["One", "Two"]),
        ("Text.\n\n# Tides\n\nText.", None, ["Tides"]),
        ("---\ntitle: 'It''s late' # a comment\n---\nText.", "It's late", []),
        ("## Tides\n\nText.", None, ["Tides"]),
        ("---\ntitle: 'Tides: a log'\n---\nText.", "Tides: a log", []),
        ("---\ntitle: >-\n  Tides and\n  ferries\nx: 1\n...\nText.", "Tides and ferries", []),
        ('+++\ntitle = "Tides"\n[extra]\nx = 1\n+++\nText.', "Tides", []),
    ],
)
def test_the_title(markdown, title, headings):
    document = parsed(markdown)
    assert document.title == title
    assert [each.text for each in document.content if each.kind == "heading"] == headings


@pytest.mark.parametrize(
    "wrapping",
    [
        "---\n\n@\n\n---",
        '!!! note "Closure"\n    @',
        "???+ tip inline end\n\n    @",
        '=== "Linux"\n\n    !!! Warning\n\n        @',
        "- !!! note\n      @",
        ":::tip[Closure]\n@\n:::",
        ":::: {.callout-note}\n::: warning Closure\n@\n:::\n::::",
        "```{note}\n:class: wide\n@\n```",
        "> [!WARNING]\n> @",
        "> [!faq]- Closure\n> @",
        '<Tabs values={[\n  {a: "x>y"},\n]}>\n  <Tab id="a">\n    @\n  </Tab>\n</Tabs>',
        "<Video src={clip} />\n\n@",
        "<Note>@</Note>",
        "export const meta = {\n  a: 1,\n\n  b: 2,\n};\n\n{/* Not\n\nyet. */}\n\n@",
        "{{% notice tip %}}\n@\n{{% /notice %}}",
        '{{< figure\n  src="a.png" >}}\n@\n{% include foot.html %}',
        "{% highlight ruby %}\nputs 1\n{% endhighlight %}\n@",
        "{% comment %}\nNot yet.\n{% endcomment %}\n\n@",
        "[TOC]\n\n@\n{: .lead}",
        "<details>\n\n@\n\n</details>\n\n<!-- Not\n\nyet. -->",
        "\\begin{align}\na &= b\n\\end{align}\n\n@",
    ],
)
def test_a_marker_is_not_quoted_and_what_it_holds_is(wrapping):
    markdown = wrapping.replace("@", "The quay is **shut** today.") + "\n\nIt opens in May."
    assert prose(markdown) == ["The quay is shut today.", "It opens in May."]


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("10<sup>6</sup> of CO<sub>2</sub>", "10⁶ of CO₂"),
        ("<del>500</del><ins>800</ins> or ~~5~~8", "800 or 8"),
        ("<kbd>Ctrl</kbd> <a name=x>and <span hidden>no</span>", "Ctrl and"),
        ('[the plan]({{< ref "a b" >}}) and [*it*]({{ site.url }}/b)', "the plan and it"),
        ("[[Quay|the quay]] and [[Ferry]]", "the quay and Ferry"),
        ('[a link](b){:target="_blank"}', "a link"),
        ("{{< mark >}}this{{< /mark >}} <Term id={1}>word</Term><Icon />", "this word"),
        ("`{% raw %}` and `<b>`", "{% raw %} and <b>"),
    ],
)
def test_inline_markup(markdown, text):
    assert prose(f"It is {markdown} here.") == [f"It is {text} here."]


@pytest.mark.parametrize(
    "text",
    [
        "A page needs a <title> tag, and <s> starts a sentence.",
        "It returns a List<String> for <your name>.",
        "It is 2*3*4, or 2**3**4.",
        "With $a*b*c < x_1$ it costs $5 or $10.",
        "It takes ~5 to ~10 days, and H~2~O.",
        "The set {.5, 1} holds [[1, 2]].",
        "Version\n{{< param version >}}\nis out.",
        "import duties from 'abroad' rose.",
        "export controls stay.",
        "!!! We won the cup.",
        "$$ is what it costs.",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    assert prose(f"{text}\n\nMore.") == [text.replace("\n", " "), "More."]


def test_a_marker_s_title_is_a_caption_unless_it_is_a_sentence():
    found = parsed('!!! note "Closure"\n\n> [!WARNING] Do not moor here.').content
    assert [each[:2] for each in found] == [
        ("Closure", "caption"),
        ("Do not moor here.", "paragraph"),
    ]


def test_visible_words_come_out_whole_and_in_order_whatever_their_markup():
    def plain(text):
        if not text.isalnum():
            return text
        return ("[{}](a.html)", "`{}`", "*{}*", "**{}**")[len(text) % 4].format(text).join(wrap)

    wrap = ("<span>", "</span>")  # or two pieces' signs would run together
    showing = [
        *(f"<{name}>{{}}</{name}>".format for name in ("b", "em", "ins", "mark", "time", "Term")),
        '<abbr title="secret">{}</abbr>'.format,
        "<ruby>{}<rt>secret</rt></ruby>".format,
        lambda text: "{{< hl >}}" + text + "{{< /hl >}}",
    ]
    hiding = [
        *(f"<{name}>{{}}</{name}>".format for name in ("del", "s", "strike")),
        "<span>~~{}~~</span>".format,
        '<span style="display: none">{}</span>'.format,
        "<!-- {} -->".format,
        "![{}](a.png)".format,
        "{{/* {} */}}".format,
    ]
    markups, texts = zip(*(marked_up(n, plain, showing, hiding) for n in range(200)), strict=True)
    assert prose("\n\n".join(f"So {each}" for each in markups)) == [f"So {each}" for each in texts]


@pytest.mark.parametrize(
    "text",
    [
        "It is 5*x + 3*y, or a*b*c.",
        "Open __init__.py, and call __main__().",
        "Take a[[i]] from it.",
        "1990. That was the year it fell.",
        "    The fee is due on Monday, and we will not wait.",
    ],
)
def test_what_commonmark_would_take_from_a_sentence_stays(text):
    assert prose(text) == [text.strip()]


def test_emphasis_may_end_before_a_letter():
    assert prose("In the *1990*s it was __bold__.") == ["In the 1990s it was bold."]
