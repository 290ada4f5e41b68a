"""DOCX and PPTX files, written out as XML so that a test says exactly what each holds."""

from xml.sax.saxutils import escape

from tests.support.document_files import zipped

_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATIONSHIPS = f"{_SCHEMAS}/officeDocument/2006/relationships"
NAMESPACES = " ".join(
    f'xmlns:{prefix}="{name}"'
    for prefix, name in {
        "a": f"{_SCHEMAS}/drawingml/2006/main",
        "a14": "http://schemas.microsoft.com/office/drawing/2010/main",
        "c": f"{_SCHEMAS}/drawingml/2006/chart",
        "dgm": f"{_SCHEMAS}/drawingml/2006/diagram",
        "m": f"{_SCHEMAS}/officeDocument/2006/math",
        "mc": f"{_SCHEMAS}/markup-compatibility/2006",
        "p": f"{_SCHEMAS}/presentationml/2006/main",
        "r": _RELATIONSHIPS,
        "v": "urn:schemas-microsoft-com:vml",
        "w": f"{_SCHEMAS}/wordprocessingml/2006/main",
        "wp": f"{_SCHEMAS}/drawingml/2006/wordprocessingDrawing",
        "wps": "http://schemas.microsoft.com/office/word/2010/wordprocessingShape",
    }.items()
)


def tag(name, *content, **attributes):
    """An element. An attribute `w_val` is written `w:val`."""
    pairs = "".join(f' {key.replace("_", ":")}="{value}"' for key, value in attributes.items())
    return f"<{name}{pairs}>{''.join(content)}</{name}>"


def part(name, *content, **attributes):
    return tag(name, *content, **attributes).replace(f"<{name}", f"<{name} {NAMESPACES}", 1)


def relationships(*links):
    """Each link is a kind and a target, which is its id too."""
    entries = (
        tag("Relationship", Id=target, Type=f"{_RELATIONSHIPS}/{kind}", Target=target)
        for kind, target in links
    )
    return tag("Relationships", *entries, xmlns=f"{_SCHEMAS}/package/2006/relationships")


def w(name, value=None):
    """One of Word's settings."""
    return tag(f"w:{name}") if value is None else tag(f"w:{name}", w_val=value)


def run(text, *settings):
    return tag("w:r", tag("w:rPr", *settings), tag("w:t", escape(text), xml_space="preserve"))


def paragraph(*content, style=None, settings=""):
    """A paragraph of XML and plain strings."""
    runs = (each if each.startswith("<") else run(each) for each in content)
    return tag("w:p", tag("w:pPr", w("pStyle", style) if style else "", settings), *runs)


def field(instruction, *result):
    """A complex field. Its instruction may be XML, to hold other fields."""
    begin, separate, end = (
        tag("w:r", tag("w:fldChar", w_fldCharType=each)) for each in ("begin", "separate", "end")
    )
    if not instruction.startswith("<"):
        instruction = tag("w:r", tag("w:instrText", escape(instruction)))
    return begin + instruction + (separate if result else "") + "".join(result) + end


def table(*rows):
    def cell(content):
        return tag("w:tc", content if content.startswith("<") else paragraph(content))

    return tag("w:tbl", *(tag("w:tr", *map(cell, row)) for row in rows))


def style(identifier, name, *settings, based_on=None):
    parent = w("basedOn", based_on) if based_on else ""
    return tag("w:style", w("name", name), parent, *settings, w_styleId=identifier)


def docx_parts(*body, styles=(), beside=()):
    """A Word document's parts. Each of `beside` is a kind of relationship, a name and a content."""
    beside = [("styles", "styles.xml", part("w:styles", *styles)), *beside]
    types = {
        "html": "text/html",
        "mht": "message/rfc822",
        "txt": "text/plain",
        "rtf": "application/rtf",
        "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml",
    }
    defaults = (
        tag("Default", Extension=ending, ContentType=each) for ending, each in types.items()
    )
    return {
        "[Content_Types].xml": tag("Types", *defaults),
        "_rels/.rels": relationships(("officeDocument", "word/document.xml")),
        "word/document.xml": part("w:document", tag("w:body", *body)),
        "word/_rels/document.xml.rels": relationships(*(each[:2] for each in beside)),
        **{f"word/{name}": content for _, name, content in beside},
    }


def docx(*body, **more):
    return zipped(docx_parts(*body, **more))


def math(text):
    return tag("m:r", tag("m:t", escape(text)))


def smart_art(outline):
    """The data of SmartArt, with its points in reverse. `outline` gives each text its parent."""
    points = [tag("dgm:pt", modelId="root", type="doc")]
    links = []
    for order, (text, parent) in enumerate(outline.items()):
        points.insert(0, tag("dgm:pt", tag("dgm:t", line(text)), modelId=text))
        links.insert(0, tag("dgm:cxn", srcId=parent or "root", destId=text, srcOrd=order))
    return part("dgm:dataModel", tag("dgm:ptLst", *points), tag("dgm:cxnLst", *links))


def graphic(content):
    return tag("a:graphic", tag("a:graphicData", content))


def span(text, *settings, **attributes):
    """A run on a slide."""
    return tag("a:r", tag("a:rPr", *settings, **attributes), tag("a:t", escape(text)))


def line(*content, bullet="", **attributes):
    """A paragraph on a slide, of XML and plain strings."""
    spans = (each if each.startswith("<") else span(each) for each in content)
    return tag("a:p", tag("a:pPr", bullet, **attributes), *spans)


def frame(name, box, *more, **attributes):
    """A place (left, top, width, height) on a slide that is 100 by 100."""
    x, y, width, height = box
    return tag(name, tag("a:off", x=x, y=y), tag("a:ext", cx=width, cy=height), *more, **attributes)


def shape(*content, at=None, role=None, index=0, hidden=0, look=""):
    placeholder = tag("p:ph", type=role, idx=index) if role else ""
    names = tag("p:nvSpPr", tag("p:cNvPr", hidden=hidden), tag("p:nvPr", placeholder))
    lines = (each if each.startswith("<") else line(each) for each in content)
    place = frame("a:xfrm", at) if at else ""
    return tag("p:sp", names, tag("p:spPr", place, look), tag("p:txBody", *lines))


def group(*shapes, at, inner, hidden=0, **attributes):
    x, y, width, height = inner
    children = tag("a:chOff", x=x, y=y), tag("a:chExt", cx=width, cy=height)
    place = tag("p:grpSpPr", frame("a:xfrm", at, *children, **attributes))
    return tag("p:grpSp", tag("p:nvGrpSpPr", tag("p:cNvPr", hidden=hidden)), place, *shapes)


def slide(*shapes, root="p:sld", after="", behind="", **attributes):
    return part(root, tag("p:cSld", behind, tag("p:spTree", *shapes)), after, **attributes)


def pptx_parts(*slides, beside=(), **attributes):
    """A deck's parts. Its layout has a body on the left (index 1) and one on the right (2)."""
    names = [f"slides/slide{len(slides) - at}.xml" for at in range(len(slides))]  # once reordered
    listed = tag("p:sldIdLst", *(tag("p:sldId", id=256, r_id=name) for name in names))
    bullets = (tag(f"a:lvl{level}pPr", tag("a:buChar", char="•")) for level in (1, 2))
    white = tag("a:lt1", tag("a:sysClr", val="window", lastClr="FFFFFF"))
    links = relationships(("slideLayout", "../layout.xml"), *(each[:2] for each in beside))
    return {
        "_rels/.rels": relationships(("officeDocument", "ppt/presentation.xml")),
        "ppt/presentation.xml": part(
            "p:presentation", listed, tag("p:sldSz", cx=100, cy=100), **attributes
        ),
        "ppt/_rels/presentation.xml.rels": relationships(*(("slide", name) for name in names)),
        "ppt/layout.xml": slide(
            shape("Click to edit", role="body", index=1, at=(5, 25, 40, 60)),
            shape("Click to edit", role="body", index=2, at=(55, 25, 40, 60)),
            root="p:sldLayout",
        ),
        "ppt/_rels/layout.xml.rels": relationships(("slideMaster", "master.xml")),
        "ppt/master.xml": slide(
            shape("Click to edit", role="title", at=(5, 5, 90, 15)),
            root="p:sldMaster",
            after=tag("p:clrMap", bg1="lt1") + tag("p:txStyles", tag("p:bodyStyle", *bullets)),
        ),
        "ppt/_rels/master.xml.rels": relationships(("theme", "theme.xml")),
        "ppt/theme.xml": part("a:theme", tag("a:themeElements", tag("a:clrScheme", white))),
        **{f"ppt/{name}": each for name, each in zip(names, slides, strict=True)},
        **{f"ppt/slides/_rels/{name.removeprefix('slides/')}.rels": links for name in names},
        **{f"ppt/slides/{name}": content for _, name, content in beside},
    }


def pptx(*slides, **more):
    return zipped(pptx_parts(*slides, **more))


def strict(parts):
    """The same parts in the Strict variant of the standard."""
    for family in ("drawingml", "officeDocument", "presentationml", "wordprocessingml"):
        old, new = f"{_SCHEMAS}/{family}/2006/", f"http://purl.oclc.org/ooxml/{family}/"
        parts = {name: content.replace(old, new) for name, content in parts.items()}
    return parts
