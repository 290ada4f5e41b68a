"""Label the greeting, the signature and the small print around what someone wrote."""

import re
from itertools import groupby, pairwise

from structsum.core.blocks import FRONT_MATTER, SIGNATURE
from structsum.core.folding import folded
from structsum.corpus.documents.mail.lines import SIGNATURE_DELIMITER, Line

_GREETING = re.compile(
    r"(?i:hi|hello|hey|dear|good (morning|afternoon|evening)|hallo|liebe[rs]?|sehr geehrter?|"
    r"guten (tag|morgen)|bonjour|salut|cher|chère|hola|estimad[oa]s?|olá|ciao|gentile|beste|hej)"
    r"( (all|team|everyone|everybody|both|folks|there|colleagues|and|und|zusammen|à tous|"
    r"[^\Wa-z\d][\w.'’-]*),?){0,5} ?[,:!]?"
)
_SIGN_OFF = re.compile(
    r"((with |many |very |all the )?(thanks( (and|&))? ?)?((kind|best|warm|warmest) ?)?"
    r"(regards|wishes)?|thank you|thanks (again|in advance)|cheers|br|sincerely( yours)?|"
    r"yours( (sincerely|faithfully|truly))?|(mit )?((freundliche|beste|viele|liebe)n? )?"
    r"gr(ü|ue?)(ß|ss)(en?)?|mfg|(bien )?(cordialement|à vous)|merci|saludos( cordiales)?|un saludo|"
    r"atentamente|gracias|atenciosamente|cumprimentos|(cordiali |distinti )?saluti|grazie|"
    r"(met vriendelijke )?groet(en)?|med v[äe]nlig\w* h[äi]ls\w+|mvh|pozdrawiam|с уважением)"
    r" ?[,.!]?",
    re.I,
)
_SENT_FROM = re.compile(
    r"(sent (from|with|via) (my|mail for|outlook|yahoo|proton|gmail)|get outlook for|"
    r"envoyé de(puis)? mon|enviado d(esde mi|o meu)|inviato da|verstuurd vanaf mijn|"
    r"skickat från min)( [\w()®-]+){0,4}\.?( ?<\S+>)?|von meinem [\w ]{1,30} gesendet\.?",
    re.I,
)
_POSTSCRIPT = re.compile(r"(p\.? ?){1,3}s\b|n\.?b\b", re.I)
_CONTACT = re.compile(r"@|https?:|www\.|\d[\d ().-]{6}\d| \| ")
_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)]*$")
# Small print has three of these, of which one is about itself, and one about its reader.
_LEGAL = re.compile(
    r"\b(?:(?P<reader>intended (?:recipient|(?:solely |only )?for)|in error|addressee|irrtümlich|"
    r"destinataire|par erreur|destinatario|por error)|(?P<itself>this (?:e-?mail|message|"
    r"communication)|diese e-?mail|ce (?:message|courriel)|este (?:mensaje|correo))|privileged|"
    r"confiden[tc]i[ae]l|notify (?:the sender|us)|prohibited|vertraulich|nicht gestattet)",
    re.I,
)
_FOOTER = re.compile(
    r"you (are receiving|received) this (e-?mail|message) because|to unsubscribe from th(is|ese)|"
    r"please consider the environment|-----BEGIN PGP SIGNATURE|_{20,} \S+ mailing list",
    re.I,
)
_BANNER = re.compile(
    r"\W*((caution|warning|external( e-?mail)?)\W+)+this (e-?mail|message) [\w ]{2,20} "
    r"(outside|an external)|-----BEGIN PGP SIGNED MESSAGE-----( Hash: \w+)?$",
    re.I,
)
_LINKS = {"of", "and", "for", "the", "at", "de", "du", "des", "la", "van", "von", "und", "für", "y"}
_MOST_LINES = 15  # of a signature


def label_signatures(lines: list[Line]) -> None:
    """Give their kinds to the lines around each stretch of someone's words."""
    for (kind, *_), run in groupby(lines, lambda line: (line.kind, line.speaker, line.depth)):
        if kind is None:
            _label_small_print(stretch := list(run))
            _label_ends([line for line in stretch if line.kind is None])


def _label_small_print(lines: list[Line]) -> None:
    starts = [at for at, line in enumerate(lines) if line.opens_block or not at]
    for start, stop in pairwise([*starts, len(lines)]):
        text = folded(" ".join(line.text for line in lines[start:stop]))
        if _BANNER.match(text) and len(text) < 400:
            _label(lines[start:stop], FRONT_MATTER)
        elif start and (_FOOTER.match(text) or _is_disclaimer(text)):
            _label(lines[start:stop], SIGNATURE)


def _is_disclaimer(text: str) -> bool:
    cues = {found[0].lower(): found.lastgroup for found in _LEGAL.finditer(text)}
    is_legal = len(cues) >= 3 and {"itself", "reader"} <= set(cues.values())
    return is_legal and not re.search(r"\bI\b", text)


def _label_ends(lines: list[Line]) -> None:
    texts = [folded(line.text) for line in lines]
    first = 1 if len(lines) > 1 and _is_greeting(texts[0], lines[1]) else 0
    _label(lines[:first], FRONT_MATTER)
    names = set(re.findall(r"\w+", (lines[0].speaker or "").casefold())) if lines else set()
    at = first
    while at < len(lines):
        stop = _end_of_signature(lines, texts, at, names, has_text=at > first)
        _label(lines[at:stop], SIGNATURE)
        at = max(stop, at + 1)


def _is_greeting(text: str, following: Line) -> bool:
    """Such as "Dear Ada," or the name alone."""
    words = text.split()
    is_name = text.endswith(",") and len(words) <= 3 and all(word[0].isupper() for word in words)
    return len(text) < 60 and bool(_GREETING.fullmatch(text) or (is_name and following.opens_block))


def _end_of_signature(
    lines: list[Line], texts: list[str], start: int, names: set[str], has_text: bool
) -> int:
    """Where a signature that opens at `start` stops. If none opens there, that is `start`."""
    text, last = texts[start], min(start + 1 + _MOST_LINES, len(lines))
    if len(text) > 80:
        return start
    if _SENT_FROM.fullmatch(text):
        return start + 1
    if lines[start].text == SIGNATURE_DELIMITER and last == len(lines):
        afterthoughts = (
            at
            for at in range(start + 1, last)
            if _POSTSCRIPT.match(texts[at])
            or (lines[at].opens_block and not _is_card_line(texts[at], names))
        )
        return next(afterthoughts, last)
    is_signed = _is_name(text, names)
    is_closing = text == "--" or _is_sign_off(text, names)
    # Thanks may be all that a message says.
    if not (is_signed or is_closing) or not (has_text or "regards" in text.lower()):
        return start
    if is_closing and start + 1 < last and not _might_be_a_name(texts[start + 1], names):
        return start + bool(_ends_signature(texts, start + 1))
    stop = next((at for at in range(start + 1, last) if not _is_card_line(texts[at], names)), last)
    if _ends_signature(texts, stop):
        # A name alone may end a list of people.
        stands_apart = lines[start].opens_block or _SENTENCE_END.search(texts[start - 1])
        return stop if is_closing or (stands_apart and texts[start - 1][-1] != ":") else start
    # More follows, so only the sender's own name shows that this was no mere thanks.
    return stop if is_closing and stop > start + 1 and _is_name(texts[start + 1], names) else start


def _ends_signature(texts: list[str], at: int) -> bool:
    return at == len(texts) or bool(_POSTSCRIPT.match(texts[at]) or _SENT_FROM.fullmatch(texts[at]))


def _might_be_a_name(text: str, names: set[str]) -> bool:
    is_capitalized = not text[0].islower() and not re.search(r"\d", text.partition("|")[0])
    return is_capitalized or _is_name(text, names)


def _is_sign_off(text: str, names: set[str]) -> bool:
    closing, _, name = text.partition(", ")
    return bool(_SIGN_OFF.fullmatch(closing if _is_name(name, names) else text))


def _is_name(text: str, names: set[str]) -> bool:
    """Whether a line is the sender's name, or a part of it."""
    words = re.findall(r"\w+", text.casefold())
    return bool(words) and names.issuperset(words) and not text.endswith((":", "?"))


def _is_card_line(text: str, names: set[str]) -> bool:
    """Whether a line might be on a business card: a name, a post, an address or a number."""
    if _is_name(text, names) or text == "--":
        return True
    if len(text) > 160 or text.endswith((":", "?")) or re.match(r"[-*•] |\d\d?[.)] ", text):
        return False
    words = [word for word in text.split() if word.rstrip(",.!").isalpha()]
    small = sum(not word[0].isupper() and word not in _LINKS for word in words)
    if _POSTSCRIPT.match(text) or (_SENTENCE_END.search(text) and any(map(str.islower, words))):
        return False
    is_cased = text.lower() != text.upper()
    return small <= 1 and (bool(_CONTACT.search(text)) or (is_cased and len(words) <= 8))


def _label(lines: list[Line], kind: str) -> None:
    for line in lines:
        line.kind = kind
