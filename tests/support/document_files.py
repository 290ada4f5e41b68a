"""PDF and DOCX files, written out in full so that a test says where each line stands."""

import io
import textwrap
import zipfile
import zlib
from xml.sax.saxutils import escape

HELVETICA = b"/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding"
FONTS = {
    "F": "Helvetica",
    "B": "Helvetica-Bold",
    "I": "Times-Italic",
    "C": "Courier",
    "S": "Symbol",
}
STATES = (  # for `/Clear gs`, `/Marker gs` and `/OC /Off BDC`
    b"/ExtGState<</Clear<</ca 0>>/Half<</ca 0.4>>/Marker<</BM/Multiply>>>>/Properties<</Off 5 0 R>>"
)
WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
STYLE_NAMES = ("Title", "heading 1", "caption", "toc 1")


def line(text, y, x=72, size=10, turn="1 0 0 1", font="F"):
    """The drawing of one line of text."""
    codes = text.encode("cp1252").hex()
    return f"BT /{font} {size} Tf {turn} {x} {y} Tm <{codes}> Tj ET\n".encode()


def column(text, y=700, x=72, width=45, size=10):
    """The drawing of paragraphs that are wrapped at `width` characters."""
    rows = [row for part in text.split("\n\n") for row in (*textwrap.wrap(part, width), "")]
    return b"".join(line(row, y - 1.2 * size * n, x, size) for n, row in enumerate(rows) if row)


def stream(data, entries=b""):
    data = zlib.compress(data)
    return b"<<%s/Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream" % (
        entries,
        len(data),
        data,
    )


def pdf(*pages, font=HELVETICA, forms=(), trailer=b"", page_entries=b"", letters=()):
    """A PDF of the given drawings.

    Args:
        pages: The drawing of each.
        font: The entries of the font `/F`. The others are in `FONTS`.
        forms: Each is one that `/X0 Do`, `/X1 Do`, … draws.
        trailer: More entries for it.
        page_entries: More entries for each page.
        letters: What the codes of the font `/U` stand for, from 0x21. Each is half an em wide.
    """
    first_page = 6 + len(forms)
    kids = b" ".join(b"%d 0 R" % (first_page + 2 * n) for n in range(len(pages)))
    names = b"".join(b"/X%d %d 0 R" % (n, 6 + n) for n in range(len(forms)))
    fonts = b"".join(
        b"/%s<</Type/Font/Subtype/Type1/BaseFont/%s%s>>"
        % (key.encode(), name.encode(), b"/Encoding/WinAnsiEncoding" * (key != "S"))
        for key, name in FONTS.items()
        if key != "F"
    )
    widths = b"/FirstChar 32/LastChar 126/Widths[%s]" % (b"500 " * 95)
    fonts += b"/F<</Type/Font%s>>/U<</Type/Font%s%s/ToUnicode 4 0 R>>" % (font, HELVETICA, widths)
    meanings = "".join(
        f"<{code:02x}><{each.encode('utf-16-be').hex()}>"
        for code, each in enumerate((" ", *letters), 32)
    )
    objects = [
        b"<</Type/Catalog/Pages 2 0 R/OCProperties<</OCGs[5 0 R]/D<</OFF[5 0 R]>>>>>>",
        b"<</Type/Pages/Kids[%s]/Count %d/MediaBox[0 0 612 792]>>" % (kids, len(pages)),
        b"<</Font<<%s>>/XObject<<%s>>%s>>" % (fonts, names, STATES),
        stream(f"{len(letters) + 1} beginbfchar {meanings} endbfchar".encode()),
        b"<</Type/OCG/Name(Draft)>>",
        *(stream(form, b"/Subtype/Form/BBox[0 0 612 792]/Resources 3 0 R") for form in forms),
    ]
    for page in pages:
        contents = b"/Contents %d 0 R" % (len(objects) + 2)
        objects.append(
            b"<</Type/Page/Parent 2 0 R/Resources 3 0 R%s%s>>" % (contents, page_entries)
        )
        objects.append(stream(page))
    data, index = b"%PDF-1.4\n%\xe2\xe3\n", b"0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        index += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    count = len(objects) + 1
    end = b"xref\n0 %d\n%strailer\n<</Size %d/Root 1 0 R%s>>\nstartxref\n%d\n%%%%EOF\n"
    return data + end % (count, index, count, trailer, len(data))


def endless_pdf():
    """A few kilobytes whose forms each draw the next ten times, which PDFium never finishes."""
    forms = [b"/X%d Do " % (n + 1) * 10 for n in range(12)]
    return pdf(b"/X0 Do", forms=[*forms, line("A.", 700)])


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, compression)
    return data.getvalue()


def run(text):
    return f'<w:r><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def paragraph(text="", style=None, more=""):
    settings = f'<w:pPr><w:pStyle w:val="s{STYLE_NAMES.index(style)}"/></w:pPr>' if style else ""
    return f"<w:p>{settings}{run(text)}{more}</w:p>"


def docx(*body, footnote=""):
    """A Word document of the given XML. Its styles have ids that say nothing, as in German."""
    styles = "".join(
        f'<w:style w:type="paragraph" w:styleId="s{n}"><w:name w:val="{name}"/></w:style>'
        for n, name in enumerate(STYLE_NAMES)
    )
    content = "".join(body)
    notes = f'<w:footnote w:id="1">{paragraph(footnote)}</w:footnote>'
    return zipped(
        {
            "word/document.xml": f"<w:document {WORD}><w:body>{content}</w:body></w:document>",
            "word/styles.xml": f"<w:styles {WORD}>{styles}</w:styles>",
            "word/footnotes.xml": f"<w:footnotes {WORD}>{notes}</w:footnotes>",
        }
    )


def crashing_xlsx(workbook):
    """A workbook with its cell A2 moved far away. calamine asks for gigabytes, and aborts."""
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    return zipped(parts | {sheet: parts[sheet].replace(b'r="A2"', b'r="XFD5000"')})
