"""Reading tables of numbers, as spreadsheets save them."""

import csv
import re
from collections.abc import Callable, Iterable
from typing import Any

import pydantic

from auv_core.errors import InputError


def read_table(
    text: str, is_header: Callable[[list[str]], bool]
) -> tuple[list[str], list[tuple[int, list[str]]]] | None:
    """The header and the numbered rows under it; None if no line is a header.

    Titles above the header, blank rows, comment rows and repeats of the header are left out.
    """
    lines = [line.strip(" ") + "\n" for line in re.split(r"\r\n?|\n", text)]
    try:
        for separator in ",;\t| ":  # spaces last, as a title's words may look like a header
            for start, line in enumerate(lines[:100]):
                options: dict[str, Any] = {"delimiter": separator, "skipinitialspace": True}
                header = [cell.strip() for cell in next(csv.reader([line.lstrip("# ")], **options), [])]
                if is_header(header):
                    reader = csv.reader(lines[start + 1 :], **options)
                    rows = [(start + 1 + reader.line_num, [cell.strip() for cell in row]) for row in reader]
                    return header, [(n, r) for n, r in rows if any(r) and r != header and not _is_comment(r, header)]
    except csv.Error as error:
        raise InputError(f"not a readable table ({error})") from None
    return None


def _is_comment(row: list[str], header: list[str]) -> bool:
    """A whole row that begins with `#VALUE!` or a label such as `#1` is data."""
    return row[0].startswith("#") and (row[0][:2] in ("#", "# ") or len(row) != len(header))


def parse_number(cell: str) -> float:
    """A finite number with a decimal point or a decimal comma."""
    try:
        return _NUMBER.validate_python(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except pydantic.ValidationError:
        raise InputError(f"{cell[:40]!r} is not a number" if cell else "is empty") from None


def number_parser(cells: Iterable[str]) -> Callable[[str], float]:
    """`parse_number` for a table of these cells, refusing a mark that may group thousands."""
    marked = [cell for cell in cells if "," in cell or "." in cell]
    certain = {mark for cell in marked for mark in ",." if mark in cell and not _GROUPED.fullmatch(cell)}
    doubtful = "." if certain == {","} else ",." if len(certain) == 2 else ","

    def parse(cell: str) -> float:
        if _GROUPED.fullmatch(cell) and cell[-4] in doubtful:
            raise InputError(f"{cell!r} could be a decimal or thousands; write it with no grouping")
        return parse_number(cell)

    return parse


_NUMBER: pydantic.TypeAdapter[float] = pydantic.TypeAdapter(pydantic.FiniteFloat)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
