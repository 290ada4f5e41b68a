"""What mail programs write above an earlier message, in their commonest languages."""

import re
from typing import NamedTuple

from structsum.core.folding import folded
from structsum.corpus.documents.mail.headers import name_in
from structsum.corpus.documents.mail.lines import Line

_LABELS = {
    "from": "from|von|de|da|van|från|fra|od|lähettäjä|feladó|kimden|от|от кого|від|από|"
    "差出人|送信者|发件人|寄件者|보낸 ?사람|من|מאת",
    "date": "sent|date|gesendet|datum|envoyé|enviad[oa]s?( el| em)?|fecha|data|inviato|verzonden|"
    "skickat|sendt|dato|wysłan[oe]|odesláno|lähetetty|päivämäärä|küldve|gönderildi|tarih|"
    "отправлено|дата|надіслано|στάλθηκε|送信日時|日付|发送时间|时间|日期|寄件日期|보낸 ?날짜|날짜|"
    "تاريخ الإرسال|נשלח",
    "subject": "subject|betreff|objet|sujet|asunto|assunto|oggetto|onderwerp|ämne|emne|temat|"
    "předmět|aihe|tárgy|konu|тема|θέμα|件名|主题|主旨|제목|الموضوع|נושא",
    "other": "to|b?cc|reply-to|an|kopie|antwort an|à|pour|copie à|répondre à|para|cco|a|aan|till|"
    "kopia|til|kopi|do|dw|komu|vastaanottaja|kopio|címzett|kime|кому|копия|копія|προς|宛先|收件人|"
    "抄送|收件者|副本|받는 ?사람|참조|إلى|אל|importance|priorität|wichtigkeit|attachments|"
    "organization|sensitivity",
}
_HEADER = re.compile(
    r"\*?(?:{}) ?\*?[:：]\*? ?(?P<value>.*)".format(
        "|".join(f"(?P<{role}>{labels})" for role, labels in _LABELS.items())
    ),
    re.I,
)
_FORWARD_MARK = re.compile(
    r"[- ]*(begin forwarded message|forwarded message( from .*|by .*)?|forwarded by .*|"
    r"weitergeleitete nachricht|anfang der weitergeleiteten (nachricht|e-mail)|message transféré|"
    r"début du message (réexpédié|transféré)|(inicio del )?mensaje reenviado|"
    r"(início da )?mensagem (re)?encaminhada|(inizio )?messaggio inoltrato|"
    r"(begin )?doorgestuurd bericht|vidarebefordrat (meddelande|brev)|videresendt me\w+|"
    r"пересылаемое сообщение|転送メッセージ|转发的?邮件)(?: ?[:：]|[- ]*--)",
    re.I,
)
_ORIGINAL_MARK = re.compile(
    r"-{2,} ?(original message|reply message|ursprüngliche nachricht|original-?nachricht|"
    r"message d['’]origine|mensa\w+ original|messaggio originale|oorspronkelijk bericht|"
    r"ursprungligt meddelande|opp?rin\w+ me\w+|исходное сообщение|原始邮件|元のメッセージ)"
    r" ?-{2,}",
    re.I,
)
_RULE = re.compile(r"[-_=]{8,}")
_WROTE = re.compile(
    r"\b(wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|geschreven|skrev|"
    r"kirjoitti|napisał|pisze|napsal|írta|yazdı|написала?|пишет|έγραψε|작성|كتب)\b(\(-?[aа]\))?|"
    r"写道|寫道|のメール|書きました",
    re.I,
)
_ADDRESS = re.compile(r"<\s?[^\s<>@]+@[^<>]+>")
_CLOCK = re.compile(
    r"\d[:.h]\d\d(?::\d\d)?(?i: ?[ap]\.?m\b\.?| Uhr)?(?: [-+]\d{4}| GMT\S*| [A-Z]{3,4},)?"
)
_DATE_OPENER = re.compile(
    r"(On|Am|Le|El|Em|Il|Op|Den|Dne|W dniu|Στις)\b.*\d|\w{2,4}\.?,? (den )?\d\d?\.? \w+\.?,? \d{4}"
)
_OWN_SENTENCE = re.compile(r"[^\W\d]{5}[.!?] \S|^(As|You|I|We|But|And|In|Here|This)\b")
_LONGEST = 250  # characters of a line that introduces


class Introduction(NamedTuple):
    stop: int  # the first line after it
    author: str | None = None
    subject: str | None = None
    is_forward: bool = False
    is_sure: bool = True  # false if someone might have typed it, as in "The surveyor wrote:"


def introduction_at(lines: list[Line], start: int) -> Introduction | None:
    """The introduction that starts with a line, if one does."""
    if len(lines[start].text) > _LONGEST:
        return None
    return _above_headers(lines, start) or _attribution(lines, start)


def _text(lines: list[Line], at: int) -> str:
    return folded(lines[at].text[:1000]) if at < len(lines) else ""


def _above_headers(lines: list[Line], start: int) -> Introduction | None:
    """Any of a rule, a line such as "Original Message", and the earlier message's headers."""
    at = start + bool(_RULE.fullmatch(_text(lines, start)))
    is_forward = bool(_FORWARD_MARK.fullmatch(_text(lines, at)))
    is_marked = is_forward or bool(_ORIGINAL_MARK.fullmatch(_text(lines, at)))
    stop, values = _headers(lines, at + is_marked)
    # A journey has a "From", a "To" and a "Date" too.
    has_sender = "from" in values and ("@" in values["from"] or "subject" in values)
    if not is_marked and not (has_sender and "date" in values and stop - at > 2):
        return None
    author = name_in(values.get("from", ""))
    return Introduction(stop, author, values.get("subject"), is_forward)


def _headers(lines: list[Line], start: int) -> tuple[int, dict[str, str]]:
    """Where a run of headers stops, and their values by role."""
    values: dict[str, str] = {}
    stop = start
    for at in range(start, min(start + 30, len(lines))):
        text = _text(lines, at)
        if lines[at].source and " | " in text:  # Thunderbird sets them in a table
            text = text.replace(" | ", " ", 1)
        if header := _HEADER.fullmatch(text):
            role = next(role for role in _LABELS if header[role])
            # HTML may have a block for each header, but past those three the text has begun.
            is_past = lines[at].opens_block and values.keys() >= {"from", "date", "subject"}
            if role in values.keys() - {"other"} or (is_past and "@" not in text):
                break
            values[role] = header["value"]
            stop = at + 1
        elif not values or lines[at].opens_block:  # else a long header was wrapped
            break
    return stop, values


def _attribution(lines: list[Line], start: int) -> Introduction | None:
    """A line such as "On Monday, Ada wrote:", which may be wrapped."""
    text, stop = _text(lines, start), start + 1
    if _DATE_OPENER.match(text):
        while stop < min(start + 3, len(lines)) and not text.endswith((":", "：", ".", "?", "!")):
            if lines[stop].opens_block or lines[stop].depth != lines[start].depth:
                break
            text, stop = f"{text} {_text(lines, stop)}", stop + 1
    if not text.endswith((":", "：")) or len(text) > _LONGEST or _OWN_SENTENCE.search(text):
        return None
    wrote, address, clock = _WROTE.search(text), _ADDRESS.search(text), _CLOCK.search(text)
    is_above_quote = stop < len(lines) and lines[stop].depth > lines[start].depth
    is_complete = address and clock and (wrote or text[:-1].rstrip().endswith(">"))
    # Apple Mail puts the line inside the quotation.
    is_quoted = is_above_quote or lines[start].depth > 0
    if not (is_complete or (wrote and is_quoted and (address or clock or len(text.split()) <= 10))):
        return None
    is_sure = bool(address or clock or text.startswith("On "))
    return Introduction(stop, _author(text), is_sure=is_sure)


def _author(attribution: str) -> str | None:
    """What is left without the date, the verb and the address, if it looks like a name."""
    rest = _CLOCK.split(_ADDRESS.split(attribution)[0])[-1]
    name = _WROTE.sub("", rest).strip(" ,:：\"'")
    return name if name[:1].isupper() and not re.search(r"\d|^On ", name) else None
