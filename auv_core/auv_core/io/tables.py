"""Reading tables of numbers, as spreadsheets save them."""

import csv
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import pydantic

from auv_core.errors import InputError
from auv_core.io.files import MAX_QUOTED_LENGTH

_SEPARATORS = ",;\t| "  # in the order tried; the space is last because the words of a title may look like a header
_HEADER_SEARCH_LINES = 100  # room for any title block, without parsing a long file once for each separator
_FINITE_NUMBER: pydantic.TypeAdapter[float] = pydantic.TypeAdapter(pydantic.FiniteFloat)
_AMBIGUOUS_NUMBER = re.compile(r"[-+]?[1-9]\d{0,2}(?P<mark>[.,])\d{3}")  # 1,500 is either 1.5 or 1500


class Table(NamedTuple):
    header: list[str]
    rows: list[tuple[int, list[str]]]  # each with its line number, counting from 1


def read_table(text: str, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table under the first line that `is_header` accepts; None if it accepts none.

    Titles above the header, blank rows, comment rows and repeats of the header are left out.
    """
    lines = [line.strip(" ") + "\n" for line in re.split(r"\r\n?|\n", text)]
    try:
        for separator in _SEPARATORS:
            dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": True}
            for line_number, line in enumerate(lines[:_HEADER_SEARCH_LINES], 1):
                header = _stripped(next(csv.reader([line.lstrip("# ")], **dialect), []))
                if is_header(header):
                    reader = csv.reader(lines[line_number:], **dialect)
                    rows = [(line_number + reader.line_num, _stripped(row)) for row in reader]
                    return Table(header, [(number, row) for number, row in rows if _is_data(row, header)])
    except csv.Error as error:
        raise InputError(f"not a readable table ({error})") from None
    return None


def _stripped(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells]


def _is_data(row: list[str], header: list[str]) -> bool:
    if not any(row) or row == header:
        return False
    if row[0] == "#" or row[0].startswith("# "):
        return False
    # A complete row that begins with `#VALUE!`, or with a label such as `#1`, is not a comment.
    return not row[0].startswith("#") or len(row) == len(header)


def parse_number(cell: str) -> float:
    """A finite number with a decimal point or a decimal comma."""
    if not cell:
        raise InputError("is empty")
    try:
        return _FINITE_NUMBER.validate_python(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except pydantic.ValidationError:
        raise InputError(f"{cell[:MAX_QUOTED_LENGTH]!r} is not a number") from None


def number_parser(cells: Iterable[str]) -> Callable[[str], float]:
    """`parse_number` for a table of these cells. It refuses a number whose point or comma may group thousands."""
    grouping_marks = _possible_grouping_marks(cells)

    def parse(cell: str) -> float:
        ambiguous = _AMBIGUOUS_NUMBER.fullmatch(cell)
        if ambiguous and ambiguous["mark"] in grouping_marks:
            raise InputError(f"{cell!r} could be a decimal or thousands; write it with no grouping")
        return parse_number(cell)

    return parse


def _possible_grouping_marks(cells: Iterable[str]) -> set[str]:
    """The unambiguous cells show which decimal mark the table uses. With no such cell, that is taken as the point."""
    decimal_marks = {mark for cell in cells for mark in ",." if mark in cell and not _AMBIGUOUS_NUMBER.fullmatch(cell)}
    if decimal_marks == {","}:
        return {"."}
    if decimal_marks == {",", "."}:
        return {",", "."}
    return {","}
