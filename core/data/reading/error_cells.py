"""Finds an XLSX sheet's cells such as #DIV/0!, which the workbook's reader gives as blanks."""

import re
from pathlib import PurePosixPath
from xml.etree import ElementTree

from ...errors import counted, listing
from .archives import ZIP, chunks, open_zip
from .notes import quoted

_ERROR_CELL = re.compile(rb"""t=["']e["'][^<>]*+>(?:\s*+<f[^>]*+>(?:[^<]*+</f>)?)?\s*+<v>(#[^<]{1,20})<""")
_ADDRESS = re.compile(rb"""\br=["']([A-Z]+\d+)""")
_INDEXES = ("workbook.xml", "_rels/workbook.xml.rels")
OVERLAP = 2**14  # longer than a cell with the longest formula


def error_notes(data: bytes, name: str, sheet: str) -> list[str]:
    """The note that lists a sheet's error cells, if it has any."""
    if not data.startswith(ZIP):
        return []
    errors: dict[str, str] = {}
    with open_zip(data, name) as archive:
        try:
            book, links = (ElementTree.fromstring(archive.read(f"xl/{part}")) for part in _INDEXES)
            entry = next(each for each in book.iter() if each.tag.endswith("}sheet") and each.get("name") == sheet)
            target = next(link.get("Target", "") for link in links if link.get("Id") in entry.attrib.values())
            stream = archive.open(str(PurePosixPath("/xl", target)).lstrip("/"))
        except (KeyError, StopIteration, ElementTree.ParseError):  # it is an OpenDocument file
            return []
        xml = b""
        for chunk in chunks(stream):
            xml = xml[-OVERLAP:] + chunk
            for cell in _ERROR_CELL.finditer(xml) if b">#" in xml else ():
                if address := _ADDRESS.search(xml, xml.rfind(b"<", 0, cell.start()), cell.end()):
                    errors[address[1].decode()] = cell[1].decode(errors="replace")
    if not errors:
        return []
    held = quoted(dict.fromkeys(errors.values()))
    return [f"Read {counted(len(errors), 'cell')} holding {held} as missing ({listing(errors, 6)})."]
