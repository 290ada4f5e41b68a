"""The parts of a DOCX or PPTX file, and the relationships that lead from one to another."""

import io
import lzma
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from lxml import etree

from structsum.corpus.limits import check_expansion, damaged, too_deep
from structsum.corpus.options import ReadOptions

Element = Any  # lxml's, with no namespace in its tag

_UNREADABLE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(EOFError, OSError, RuntimeError, ValueError),
)


class Package:
    """A zip archive of parts.

    Args:
        content: The whole file.
        options: They hold the limits.
        outer: The package that this one is embedded in, whose limit on expansion it shares.
    """

    def __init__(self, content: bytes, options: ReadOptions, outer: "Package | None" = None):
        self.options = options
        self._outermost: Package = outer._outermost if outer else self
        self._stored, self._expanded = len(content), 0
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(content))
        except _UNREADABLE:
            raise damaged("its zip archive cannot be read") from None
        self._members = {each.filename.lower(): each for each in self._archive.infolist()}
        self._parts: dict[str, Part] = {}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._members

    def part(self, name: str) -> "Part":
        return self._parts.setdefault(name, Part(self, name))

    def main_part(self, usual_name: str) -> "Part":
        return self.part("").first("officeDocument") or self.part(usual_name)

    def read(self, name: str) -> bytes:
        """A part's bytes. They count each time, since a file may use a part again and again."""
        if name not in self:
            raise damaged("a part of it is missing")
        member, whole = self._members[name.lower()], self._outermost
        whole._expanded += member.file_size
        check_expansion(whole._expanded, whole._stored, self.options)
        try:
            return self._archive.read(member)
        except _UNREADABLE:
            raise damaged("a part of it cannot be read") from None


class Part:
    """One file in a package."""

    def __init__(self, package: Package, name: str) -> None:
        self.package = package
        self.name = name

    def read(self) -> bytes:
        return self.package.read(self.name)

    def parse(self) -> Element:
        """Its XML. Tags lose their namespaces, which are all that the Strict variant changes."""
        parser = etree.XMLParser(
            resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True
        )
        try:
            root = etree.fromstring(self.read(), parser)
        except etree.XMLSyntaxError:
            raise damaged("a part of it cannot be read") from None
        if root.getroottree().docinfo.doctype:  # the standard forbids it, and entities hold words
            raise damaged("a part of it declares a document type")
        level = [root]
        for _ in range(self.package.options.max_depth):
            for element in level:
                element.tag = element.tag.rpartition("}")[2]
            if not (level := [child for element in level for child in element]):
                _choose_alternatives(root)
                return root
        raise too_deep(self.package.options)

    @property
    def media_type(self) -> str:
        """The type that the package declares for it, or ""."""
        types = self.package.part("[Content_Types].xml").root
        name, ending = f"/{self.name}".lower(), self.name.rpartition(".")[2].lower()
        by_name = [each for each in types if each.get("PartName", "").lower() == name]
        by_ending = [each for each in types if each.get("Extension", "").lower() == ending]
        return next((each.get("ContentType", "").lower() for each in by_name + by_ending), "")

    @cached_property
    def root(self) -> Element:
        """Its XML, kept for a part that many others consult."""
        return self.parse()

    def related(self, kind: str) -> Iterator["Part"]:
        """The parts that it leads to by one kind of relationship, such as "styles"."""
        return (part for each, part in self._relationships.values() if each == kind)

    def first(self, kind: str) -> "Part | None":
        return next(self.related(kind), None)

    def target(self, element: Element, name: str = "id") -> "Part":
        """The part that an attribute of one of its elements refers to."""
        if found := self._relationships.get(attribute(element, name)):
            return found[1]
        raise damaged("a part of it is missing")

    @cached_property
    def _relationships(self) -> dict[str, tuple[str, "Part"]]:
        folder, file = posixpath.split(self.name)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        found = {}
        for each in self.package.part(listing).parse() if listing in self.package else ():
            if each.get("TargetMode") != "External":
                path = posixpath.normpath(posixpath.join("/", folder, each.get("Target", "")))[1:]
                part = self.package.part(path if path in self.package else unquote(path))
                found[each.get("Id")] = each.get("Type", "").rpartition("/")[2], part
        return found


def attribute(element: Element | None, name: str, default: str = "") -> str:
    """An attribute that has a namespace, whichever that is."""
    for key, value in () if element is None else element.items():
        if key.endswith(name) and key[-len(name) - 1 : -len(name)] == "}":
            return value
    return default


def setting(parent: Element, path: str, default: str = "") -> str:
    """The `val` of an element below another, which is how Word writes most settings."""
    return attribute(parent.find(path), "val", default)


def is_on(value: str | None) -> bool:
    return value in ("1", "true", "on")


def integer(value: str | None, default: int = 0) -> int:
    try:
        return int(value or "")
    except ValueError:
        return default


def _choose_alternatives(root: Element) -> None:
    """A text box and the like is stored twice, for new programs and for old. Keep it once."""
    for alternatives in list(root.iter("AlternateContent")):
        with_text = [branch for branch in alternatives if branch.find(".//t") is not None]
        alternatives[:] = (with_text or alternatives)[:1]
    etree.strip_tags(root, "AlternateContent", "Choice", "Fallback")
