import base64

import pytest

from tests.support.corpus_files import read_all, save
from tests.support.message_files import ADA, BO, message
from tests.support.reading import labelled

ASKED = "Can the crane be moved before the regatta?"
ANSWER = "It can be moved on the third of June."
SECOND_ASKED = "Who pays for the barge?"
SECOND_ANSWER = "The harbour board pays for it."
OUTLOOK = f"From: {ADA}\nSent: Monday, December 7, 2026 9:00 AM\nTo: {BO}\nSubject: The quay"
GMAIL = f"On Mon, Dec 7, 2026 at 9:00\u202fAM {ADA} wrote:"


@pytest.fixture
def document(tmp_path):
    def read(mail, **options):
        [document], rejects = read_all(save(tmp_path / "a.eml", bytes(mail)), **options)
        assert rejects == []
        return document

    return read


def said(document):
    """The speaker and the text of each block that may be quoted."""
    return [
        (block.speaker, " ".join(document.text[block.start : block.end].split()))
        for block in document.blocks
        if block.kind in ("paragraph", "item", "heading")
    ]


def escaped(text):
    return text.replace("<", "&lt;").replace("\n", "<br>")


def raw(body, kind="text/plain", *headers):
    return "\n".join([f"From: {BO}", f"Content-Type: {kind}", *headers, "", ""]).encode() + body


@pytest.mark.parametrize(
    "history",
    [
        f"{GMAIL}\n\n> {ASKED}\n>\n>> Earlier still.",
        f"On Mon, 7 Dec 2026 at 09:00, Ada Quill <\nada@example.org> wrote:\n\n> {ASKED}",
        f"On Mon, 7 Dec 2026 at 09:00, {ADA}\nwrote:\n\n{ASKED}",
        f"> On Dec 7, 2026, at 09:00, {ADA} wrote:\n> \n> \ufeff{ASKED}",
        f"Am 07.12.26 um 09:00 schrieb Ada Quill:\n> {ASKED}",
        f"Le lun. 7 déc. 2026 à 09:00, {ADA} a\nécrit :\n\n> {ASKED}",
        f"El lun, 7 dic 2026 a las 9:00, Ada Quill (<ada@example.org>) escribió:\n> {ASKED}",
        f"пн, 7 дек. 2026 г. в 09:00, {ADA}:\n\n> {ASKED}",
        f"2026年12月7日(月) 9:00 {ADA}:\n\n> {ASKED}",
        f"{ADA} writes:\n\n> {ASKED}",
        f"> {ASKED}",
        f"-----Original Message-----\n{OUTLOOK}\n\n{ASKED}",
        f"________________________________\n{OUTLOOK}\n\n{ASKED}\n\n{OUTLOOK}\n\nEarlier still.",
        f"*From:* {ADA}\n*Sent:* Monday\n*To:* Bo; Cy;\nDee\n*Subject:* The quay\n\n{ASKED}",
        f"Von: Quill, Ada\nGesendet: Montag, 7. Dezember\nAn: Bo\nBetreff: Kai\n\n{ASKED}",
        f"De\xa0: {ADA}\nEnvoyé\xa0: lundi 7 décembre\nÀ\xa0: Bo\nObjet\xa0: Quai\n\n{ASKED}",
        f"发件人: Ada\n发送时间: 2026年12月7日 9:00\n收件人: Bo\n主题: 码头\n\n{ASKED}",
    ],
)
@pytest.mark.parametrize("is_html", [False, True])
def test_history_is_kept_and_is_not_quotable(document, history, is_html):
    body = f"Hi Ada,\n\n{ANSWER}\n\n{history}\n"
    found = document(message(page=escaped(body)) if is_html else message(body))
    assert said(found) == [("Bo Renn", ANSWER)]
    assert any(kind == "quoted" and ASKED in text for kind, text in labelled(found))


@pytest.mark.parametrize(
    "history",
    [
        f'<div class="gmail_quote"><div class="gmail_attr">{escaped(GMAIL)}<br></div>'
        f'<blockquote class="gmail_quote">{ASKED}</blockquote></div>',
        f'<blockquote type="cite"><div>{escaped(GMAIL)}</div><br><div>{ASKED}</div></blockquote>',
        '<div class="moz-cite-prefix">On 12/7/26 09:00, Ada Quill wrote:<br></div>'
        f'<blockquote type="cite"><pre wrap="">{ASKED}</pre></blockquote>',
        f'<hr><div id="divRplyFwdMsg"><font>{escaped(OUTLOOK)}</font></div><div>{ASKED}</div>',
        '<div style="border:none;border-top:solid #E1E1E1 1.0pt"><p class=MsoNormal>'
        f"<b>From:</b>{escaped(OUTLOOK[5:])}<o:p></o:p></p></div><p>&nbsp;</p><p>{ASKED}</p>",
        f'<div class="yahoo_quoted"><div>{escaped(GMAIL)}</div><div>{ASKED}</div></div>',
    ],
)
def test_history_as_each_program_marks_it(document, history):
    found = document(message("Use a browser.", f"<div>{ANSWER}</div>{history}"))
    assert said(found) == [("Bo Renn", ANSWER)]
    assert ("quoted", ASKED) in labelled(found)


@pytest.mark.parametrize(
    "mail",
    [
        message(f"{GMAIL}\n> {ASKED}\n{ANSWER}\n> {SECOND_ASKED}\n\n{SECOND_ANSWER}\n"),
        message(f"> {GMAIL}\n> {ASKED}\n\n{ANSWER}\n\n> {SECOND_ASKED}\n\n{SECOND_ANSWER}\n"),
        message(
            page=f'<div class="gmail_quote"><div class="gmail_attr">{escaped(GMAIL)}</div>'
            f'<blockquote class="gmail_quote">{ASKED}</blockquote><div>{ANSWER}</div>'
            f'<blockquote class="gmail_quote">{SECOND_ASKED}</blockquote>{SECOND_ANSWER}</div>'
        ),
    ],
)
def test_a_reply_between_quoted_lines_is_kept(document, mail):
    assert said(document(mail)) == [("Bo Renn", ANSWER), ("Bo Renn", SECOND_ANSWER)]


def test_answers_inside_outlooks_history_are_kept_with_no_speaker(document):
    note = "My answers are below, in red."
    body = f"{note}\n\n{OUTLOOK}\n\n{ASKED} {ANSWER}\n\n{OUTLOOK}\n\nEarlier still."
    assert said(document(message(body))) == [("Bo Renn", note), (None, f"{ASKED} {ANSWER}")]


FORWARDS = [
    f"---------- Forwarded message ---------\n{OUTLOOK}\n\n{ASKED}",
    f"> Begin forwarded message:\n> \n> From: {ADA}\n> Subject: The quay\n> \n> {ASKED}",
    f"Begin forwarded message:\n\n> From: {ADA}\n> Subject: The quay\n> \n> {ASKED}",
    f"-------- Weitergeleitete Nachricht --------\nBetreff: \tKai\nVon: \t{ADA}\n\n{ASKED}",
]


@pytest.mark.parametrize(
    ("subject", "forward"),
    [
        *((subject, each) for subject in ("Fwd: The quay", "Re: Boats") for each in FORWARDS),
        ("FW: The quay", f"-----Original Message-----\n{OUTLOOK}\n\n{ASKED}"),
        ("[harbour] WG: The quay", f"{OUTLOOK}\n\n{ASKED}"),
        ("One for you", f"-----Original Message-----\n{OUTLOOK}\n\n{ASKED}"),
        ("Fwd: The quay", f"On Monday, Dec 7, 2026, 9:00:00 AM GMT, {ADA} wrote:\n\n{ASKED}"),
        ("One for you", f"{OUTLOOK}\n\n{ASKED}"),
    ],
)
def test_a_forwarded_message_is_its_authors(document, subject, forward):
    found = document(message(f"Over to you.\n\n{forward}", subject=subject, In_Reply_To="<a@x>"))
    assert said(found) == [("Bo Renn", "Over to you."), ("Ada Quill", ASKED)]


def test_thunderbird_forwards_with_a_table_of_headers(document):
    rows = {"Subject": "The quay", "Date": "Mon, 7 Dec 2026", "From": escaped(ADA), "To": "Bo"}
    table = "".join(f"<tr><th>{name}: </th><td>{value}</td></tr>" for name, value in rows.items())
    page = f"<div>-------- Forwarded Message --------<table>{table}</table><br>{ASKED}</div>"
    assert said(document(message(page=page, subject="Fwd: The quay"))) == [("Ada Quill", ASKED)]


def test_a_forward_that_a_reply_repeats_is_history(document):
    body = f"{ANSWER}\n\n{GMAIL}\n" + "".join(f"> {line}\n" for line in FORWARDS[0].split("\n"))
    assert said(document(message(body, subject="Re: Fwd: The quay"))) == [("Bo Renn", ANSWER)]


@pytest.mark.parametrize("note", ["", "FYI", "Sent from my iPhone", "Regards,\nBo Renn"])
def test_a_reply_that_only_passes_a_message_on_keeps_it(document, note):
    found = document(message(f"{note}\n\n{OUTLOOK}\n\n{ASKED}"))
    assert said(found)[-1] == ("Ada Quill", ASKED)


def test_an_enclosed_message_is_read_and_other_attachments_are_counted(document):
    enclosed = message(ASKED, sender=ADA)
    enclosed.add_attachment("Secret figures.", filename="figures.txt")
    mail = message("Over to you.", "<p>Over to you.</p>")
    mail.get_payload()[1].add_related(b"GIF89a", "image", "gif", cid="<logo>")
    mail.add_attachment(enclosed)
    mail.add_attachment(b"%PDF-", "application", "pdf", filename="plan.pdf")
    mail.add_attachment(b"0", "application", "pkcs7-signature", filename="smime.p7s")
    found = document(mail)
    assert said(found) == [("Bo Renn", "Over to you."), ("Ada Quill", ASKED)]
    assert found.notes.attachments == 2


def test_text_goes_on_after_a_picture(document):
    mail = message(ANSWER)
    mail.add_attachment(b"GIF89a", "image", "gif", disposition="inline")
    mail.add_attachment(SECOND_ANSWER, disposition="inline")
    assert [text for _, text in said(document(mail))] == [ANSWER, SECOND_ANSWER]


@pytest.mark.parametrize(
    "ending",
    [
        "-- \nThe sea is always right, and so am I.\nBo",
        "--\nBo Renn\nHarbour Engineer",
        "Kind regards,\n\nBo Renn\nHead of Works | Denby Council\nTel. 01632 960123",
        "Thanks,\nBo\n\nSent from my iPhone",
        "Cheers, Bo",
        "Bo Renn\nHarbour Engineer\nbo@example.org",
        "Mit freundlichen Grüßen\nBo Renn\nHafenamt Denby",
        "Best,\nB.\n\nThis email is confidential. If you are not the intended recipient, please\n"
        "notify the sender and delete it.",
        "Get Outlook for iOS<https://example.org/o0ukef>",
    ],
)
def test_a_signature(document, ending):
    found = document(message(f"{ANSWER}\n\n{ending}\n\n{GMAIL}\n> {ASKED}"))
    assert said(found) == [("Bo Renn", ANSWER)]
    assert "signature" in dict(labelled(found))


@pytest.mark.parametrize(
    "words",
    [
        "Thanks!\n\nThe barge is booked.",
        "Thanks,\nI will do it.",
        "Thank you.\n\nropes and fenders are still missing",
        "--\nThe second matter is the barge, which leaks.",
        "Regards,\nBo\n\nPS The barge leaks.",
        "-- \nBo\n\nP.S. The barge leaks.",
        "The crew will be:\nCy Marsh\nBo Renn",
        "From: Denby\nTo: Skerry Point\nDate: 3 June\n\nThe barge leaves at nine.",
        "The surveyor wrote:\n\nThe wall will stand for ten more years.",
        "We reject each stone with a crack\n> 5 mm wide.",
        "-- \nBo\n\nI forgot to say that the barge leaks.",
        "Regards,\nBo\nCorrection: it shuts on Tuesday",
        "The payment was sent in error. It is confidential, and you must notify us by Friday.",
        "Thanks.\nRoom 4 at 10",
        "Sharing confidential or privileged papers is prohibited.",
        "Warning: this message is the last before we tow the barge away.",
        "To unsubscribe, ring the office.",
        "This email is confidential until the board meets.",
        "Sent from the yard on Monday, the barge is late.",
        f"The totals for 2026 at 9:00 are wrong:\n> {ASKED}\nThe barge is extra.",
    ],
)
def test_an_authors_words_are_not_lost_to_a_guess(document, words):
    found = " ".join(text for _, text in said(document(message(f"{ANSWER}\n\n{words}"))))
    assert found.startswith(ANSWER)
    assert found.endswith(words.split("\n")[-1])
    assert "totals" in found or "totals" not in words


def test_outside_a_reply_a_cited_passage_is_text(document):
    found = document(message(f"The surveyor wrote:\n\n> {ANSWER}", subject="The crane"))
    assert [text for _, text in said(found)] == ["The surveyor wrote:", ANSWER]


def test_a_forwarded_text_may_open_like_a_header(document):
    found = document(message(f"{OUTLOOK}\n\nA: {ANSWER}", subject="FW: The quay"))
    assert said(found) == [("Ada Quill", f"A: {ANSWER}")]


@pytest.mark.parametrize(
    "opening",
    [
        "Ada,",
        "Dear Dr. Quill:",
        "Hello all",
        "Sehr geehrte Frau Quill,",
        "CAUTION: This email originated from outside of the organization.\n\nTeam,",
    ],
)
def test_a_greeting_or_a_servers_warning_is_front_matter(document, opening):
    assert said(document(message(f"{opening}\n\n{ANSWER}"))) == [("Bo Renn", ANSWER)]


@pytest.mark.parametrize(
    ("parameters", "body", "text"),
    [
        ("format=flowed", "It can be \n From the \nquay.\n-- \nBo", "It can be From the quay."),
        ("format=Flowed; DelSp=Yes", "It can be mo \nved  \ntoday.", "It can be moved today."),
    ],
)
def test_flowed_text(document, parameters, body, text):
    assert labelled(document(raw(body.encode(), f"text/plain; {parameters}")))[0][1] == text


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        ("Паром уходит.", "koi8-r", "KOI8-R"),
        ("港は静かだ。", "iso2022_jp", "iso-2022-jp"),
        ("배가 떠났다.", "euc_kr", "ks_c_5601-1987"),
        ("朱镕基到了。", "gbk", "gb2312"),
        ("The café shut.", "utf-7", "utf-7"),
        ("It’s the café.", "cp1252", "iso-8859-1"),
        ("It’s the café.", "utf-8", "iso-8859-1"),
        ("It’s the café.", "utf-8", "us-ascii"),
        ("It’s the café.", "utf-8", "unknown-8bit"),
    ],
)
def test_each_encoding_in_the_body_and_the_headers(document, text, encoding, label):
    encoded = base64.b64encode(text.encode(encoding))
    headers = ["Content-Transfer-Encoding: base64", f"Subject: =?{label}?B?{encoded.decode()}?="]
    found = document(raw(encoded, f"text/plain; charset={label}", *headers))
    assert (found.text, found.title) == (text, text)


@pytest.mark.parametrize(
    ("sender", "name"),
    [
        ('"Renn, Bo" <bo@example.org>', "Renn, Bo"),
        ("=?utf-8?Q?Zo=C3=AB?= Quill\n <zoe@example.org>", "Zoë Quill"),
        ("Zoë Quill <zoe@example.org>", "Zoë Quill"),
        ("bo@example.org (Bo Renn)", "Bo Renn"),
        ("<bo@example.org>", "bo@example.org"),
        ("", None),
    ],
)
def test_the_senders_name(document, sender, name):
    assert said(document(f"From: {sender}\nDate: never\n\n{ANSWER}".encode())) == [(name, ANSWER)]


@pytest.mark.parametrize("ending", [b"\r\n", b"\r", b" \n"])
def test_line_endings_and_stray_spaces(document, ending):
    mail = raw(
        b"The caf=C3=A9 shut.\n", "text/plain", "Content-Transfer-Encoding: Quoted-Printable"
    )
    assert document(mail.replace(b"\n", ending).replace(b"\n \n", b"\n\n")).text == "The café shut."


def test_a_wrong_label_needs_the_flag(tmp_path, document):
    mail = raw(b"The caf\xe9 shut.", "text/plain; charset=utf-8")
    assert "--encoding" in read_all(save(tmp_path / "b.eml", mail))[1][0].message
    assert document(mail, encoding="windows-1252").text == "The café shut."


def test_a_cut_in_an_attachment_or_in_one_form_costs_no_text(document):
    mail = message(ANSWER, f"<p>{ANSWER}</p>")
    assert document(bytes(mail)[:-30]).text == ANSWER
    mail.add_attachment(bytes(300), "application", "pdf")
    assert document(bytes(mail)[:-200]).text == ANSWER


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"\xd0\xcf\x11\xe0", "wrong_format"),
        (b"Dear Bo: this is no message.", "wrong_format"),
        (raw(b"--x\n\nThe first half", "multipart/mixed; boundary=x"), "damaged_file"),
        (raw(b"QUJDR", "text/plain", "Content-Transfer-Encoding: base64"), "damaged_file"),
        (raw(b"MIAG", "application/pkcs7-mime"), "needs_password"),
        (raw(b"-----BEGIN PGP MESSAGE-----\n\nhQEM"), "needs_password"),
        (b"Content-Type: message/rfc822\n\n" * 100, "too_deep"),
        (b"Content-Type: message/rfc822\n\n" * 5000, "too_deep"),
    ],
    ids=range(8),
)
def test_what_cannot_be_read_is_a_reject(tmp_path, data, code):
    documents, [reject] = read_all(save(tmp_path / "a.eml", data))
    assert (documents, reject.code) == ([], code)
