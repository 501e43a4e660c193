"""Reading tables of numbers, as spreadsheets save them."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import pydantic

from auv_core.errors import InputError, error_context
from auv_core.io.files import MAX_QUOTED_LENGTH

_SEPARATORS = ",;\t| "  # in the order tried; the space is last because the words of a title may look like a header
_MATRIX_SEPARATORS = ";\t|, "  # with no header to go by, a comma may be a decimal one, so it comes after the others
_HEADER_SEARCH_LINES = 100  # room for any title block, without parsing a long file once for each separator
_MAX_LINES = 1_100_000  # a spreadsheet may save all of its 1,048,576 rows, though they are empty
_MAX_LINE_LENGTH = 100_000  # characters; likewise all of its 16,384 columns
_MAX_CELLS = 4_000_000  # 40 columns of the longest mission
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_FINITE_NUMBER: pydantic.TypeAdapter[float] = pydantic.TypeAdapter(pydantic.FiniteFloat)
_AMBIGUOUS_NUMBER = re.compile(r"[-+]?[1-9]\d{0,2}(?P<mark>[.,])\d{3}")  # 1,500 is either 1.5 or 1500


Row = tuple[int, list[str]]  # its line number, counting from 1, and its cells


class Table(NamedTuple):
    header: list[str]
    rows: Iterator[Row]  # read as they are asked for, so that a reader can stop at its own limit


def lines_of(text: str) -> Iterator[str]:
    """Each line, without its ending and the spaces around it."""
    if max(text.count("\n"), text.count("\r")) > _MAX_LINES:
        raise InputError(f"has more than the limit of {_MAX_LINES} lines")
    for number, match in enumerate(_LINE.finditer(text), 1):
        if match.end() - match.start() > _MAX_LINE_LENGTH:
            raise InputError(f"line {number}: is longer than the limit of {_MAX_LINE_LENGTH} characters")
        yield match[1].strip(" ")


def read_table(text: str, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table under the first line that `is_header` accepts; None if it accepts none.

    Titles above the header, blank rows, comment rows and repeats of the header are left out.
    """
    first_lines = list(islice(lines_of(text), _HEADER_SEARCH_LINES))
    for separator in _SEPARATORS:
        for line_number, line in enumerate(first_lines, 1):
            _, header = next(_rows([line.lstrip("# ")], separator))
            if is_header(header):
                rows = _rows(islice(lines_of(text), line_number, None), separator, line_number)
                return _with_units(header, _limited(row for row in rows if _is_data(row[1], header)))
    return None


def _with_units(header: list[str], rows: Iterator[Row]) -> Table:
    """A first row with no number in it gives the columns' units, which are added to their names."""
    first = next(rows, None)
    if first is None:
        return Table(header, rows)
    _, units = first
    if len(units) > len(header) or any(re.match(r"\W*\d|#", cell) for cell in units):
        return Table(header, chain([first], rows))
    return Table([_with_unit(name, unit) for name, unit in zip_longest(header, units, fillvalue="")], rows)


def _with_unit(name: str, unit: str) -> str:
    def words(cell: str) -> set[str]:
        return set(re.findall(r"[a-z]+|\N{DEGREE SIGN}", cell.lower()))

    return name if words(unit) <= words(name) else f"{name} ({unit})"


def read_matrix(text: str) -> list[tuple[str, list[float]]]:
    """The rows of a table of numbers that needs no header, each with the word before its numbers if it has one.

    Titles and comments are left out.
    """
    for separator in _MATRIX_SEPARATORS:
        filled = (row for row in _limited(_rows(lines_of(text), separator)) if any(row[1]))
        rows = [(number, *_label_and_values(cells)) for number, cells in filled if not _is_comment(cells)]
        numeric = [len(cells) > 1 and all(map(_is_number, cells)) for _, _, cells in rows]
        if any(numeric):
            rows = rows[numeric.index(True) :]
            parse = number_parser(cell for _, _, cells in rows for cell in cells)
            return [(label, _parse_cells(number, cells, parse)) for number, label, cells in rows]
    raise InputError("has no rows of numbers")


def _label_and_values(cells: list[str]) -> tuple[str, list[str]]:
    """The label's cell may be empty. The empty cells that a spreadsheet pads a row with are left out."""
    last_filled = max(index for index, cell in enumerate(cells) if cell)
    first, *others = cells[: last_filled + 1]
    is_label = not first or first[0].isalpha()
    return (first, others) if is_label else ("", [first, *others])


def _is_comment(row: list[str]) -> bool:
    return row[0] == "#" or row[0].startswith("# ")


def _is_number(cell: str) -> bool:
    try:
        parse_number(cell)
    except InputError:
        return False
    return True


def _parse_cells(line_number: int, cells: list[str], parse: Callable[[str], float]) -> list[float]:
    with error_context(f"line {line_number}"):
        return [parse(cell) for cell in cells]


def _rows(lines: Iterable[str], separator: str, lines_before: int = 0) -> Iterator[Row]:
    row_length = 0

    def fed_lines() -> Iterator[str]:
        """A quoted cell may hold line breaks, so a row can be longer than any line."""
        nonlocal row_length
        for line in lines:
            row_length += len(line)
            if row_length > _MAX_LINE_LENGTH:
                raise csv.Error(f"a row is longer than {_MAX_LINE_LENGTH} characters; is a quote left open?")
            yield line + "\n"

    reader = csv.reader(fed_lines(), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            row_length = 0
            yield lines_before + reader.line_num, _stripped(cells) if any(cells) else []
    except csv.Error as error:
        raise InputError(f"not a readable table ({error})") from None


def _limited(rows: Iterable[Row]) -> Iterator[Row]:
    cell_count = 0
    for row in rows:
        cell_count += len(row[1])
        if cell_count > _MAX_CELLS:
            raise InputError(f"has more than the limit of {_MAX_CELLS} cells")
        yield row


def _stripped(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells]


def _is_data(row: list[str], header: list[str]) -> bool:
    if not any(row) or row == header:
        return False
    if _is_comment(row):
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
