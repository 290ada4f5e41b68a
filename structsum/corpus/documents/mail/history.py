"""Tell what a message says from the earlier ones that it repeats, and who wrote each line.

What a reply repeats is `quoted`. What is forwarded is new to its reader, and is not.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from structsum.core.blocks import FRONT_MATTER, QUOTED
from structsum.corpus.documents.mail.introductions import introduction_at
from structsum.corpus.documents.mail.lines import Line
from structsum.corpus.documents.mail.signatures import label_signatures

_TAGS = r"(?:\[[^\]]*\] *)*"  # such as a list's name
_REPLY = r"re|aw|sv|antw|res|r|rif|odp|ynt|vá|ответ|отв|απ|回复|答复|回覆|返信|답장"
_FORWARD = r"fwd?|wg|tr|rv|enc|i|vb|vs|vl|doorst|pd|ilt|пересл|πρθ|转发|轉寄|転送|전달"
_IS_REPLY = re.compile(rf"{_TAGS}({_REPLY})(\[\d+\])? ?[:：]", re.I)
_IS_FORWARD = re.compile(rf"{_TAGS}\[?({_FORWARD}) ?[:：]|.*\(fwd\)$", re.I)
_PREFIXES = re.compile(rf"^(?:{_TAGS}(?:{_REPLY}|{_FORWARD}) ?[:：] *)*", re.I)
# Outlook marks no quotation, so people answer inside it, and say so above.
_ANSWERS_INSIDE = re.compile(
    r"\b(answers?|repl(y|ies)|responses?|comments?|notes|thoughts|see)\b[^.]{0,40}"
    r"\b(in-?line|in (red|blue|green|bold|caps|capitals))\b|"
    r"\b(answers|replies|responses|comments)\b[^.]{0,20}\bbelow\b|"
    r"\bantworten\b[^.]{0,30}\bunten\b|\bréponses\b[^.]{0,30}\bci-dessous\b",
    re.I,
)
_PASSES_ON = re.compile(r"\b(fyi|see below|forwarding|zur info|pour info)\b", re.I)
_SHORT = 8  # words in a note that says nothing by itself


class Envelope(NamedTuple):
    """What a message's headers say of it."""

    sender: str | None
    subject: str
    has_parent: bool  # whether it names a message that it answers
    is_enclosed: bool  # whether another message forwards it


class _Voice(NamedTuple):
    """The message that some lines belong to."""

    author: str | None
    age: int = 0  # how many replies ago it was written
    is_forwarded: bool = False

    def earlier(self, author: str | None, is_history: bool = True) -> "_Voice":
        is_older = is_history and not self.is_forwarded
        return _Voice(author, self.age + is_older, self.is_forwarded)


def labelled(lines: list[Line], envelope: Envelope) -> list[Line]:
    """The lines, changed so that each has its speaker, and all but prose its kind."""
    voices = list(_voices(lines, envelope))
    for line, voice in zip(lines, voices, strict=True):
        line.speaker = voice.author
    label_signatures(lines)
    ages = [voice.age for voice in voices]
    own = [at for at, line in enumerate(lines) if not ages[at] and not line.kind]
    note = " ".join(lines[at].text for at in own)
    is_on_top = not own or not any(ages[: own[-1]])
    answers_inside = is_on_top and _ANSWERS_INSIDE.search(note)
    passes_on = not own or (is_on_top and len(note.split()) <= _SHORT and _PASSES_ON.search(note))
    oldest_kept = 1 if answers_inside or passes_on else 0
    for line, voice in zip(lines, voices, strict=True):
        if voice.age == 1 and answers_inside:
            line.speaker = None
        if voice.age > oldest_kept:
            line.kind = QUOTED
    return lines


def _voices(lines: list[Line], envelope: Envelope) -> Iterator[_Voice]:
    """The voice of each line. Those that introduce a message are labelled on the way."""
    is_reply = envelope.has_parent or bool(_IS_REPLY.match(envelope.subject))
    is_forward = envelope.is_enclosed or bool(_IS_FORWARD.match(envelope.subject))
    by_depth = {0: _Voice(envelope.sender, is_forwarded=is_forward)}
    at = 0
    while at < len(lines):
        line = lines[at]
        opens_quote = line.depth not in by_depth
        for depth in range(1, line.depth + 1):
            if depth not in by_depth:
                # Outside a reply, ">" with no introduction sets off something that is cited.
                is_history = is_reply or bool(line.source and line.source.kind == QUOTED)
                by_depth[depth] = by_depth[depth - 1].earlier(None, is_history)
        voice = by_depth[line.depth]
        found = introduction_at(lines, at)
        if not found or not (found.is_sure or is_reply):
            yield voice
            at += 1
            continue
        if opens_quote:  # it introduces the quotation that it is in
            voice = by_depth[line.depth - 1]
        if found.is_forward and not voice.age:
            voice = voice._replace(is_forwarded=True)
        depth = max(line.depth, lines[min(found.stop, len(lines) - 1)].depth)
        # Under a new subject it may be a forward, which has `In-Reply-To` as a reply has.
        is_same_subject = found.subject is None or _topic(found.subject) == _topic(envelope.subject)
        is_history = is_same_subject or bool(_IS_REPLY.match(envelope.subject))
        voice = voice.earlier(found.author, is_history)
        by_depth = {each: by_depth[each] for each in by_depth if each < depth} | {depth: voice}
        for line in lines[at : found.stop]:
            line.kind = FRONT_MATTER
            yield voice
        at = found.stop


def _topic(subject: str) -> str:
    return _PREFIXES.sub("", subject).casefold()
