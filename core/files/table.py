"""The one table reader under every text format.

It finds the encoding, the separator, the decimal mark and the header, and passes over titles,
comments and blank rows. Cells are converted only when asked for, so columns of notes do no harm.

    table = read_table("trackways.csv")
    names = table.texts(table.require("name"))
    strides = table.numbers([table.require("stride_length", "stride")])[:, 0]
"""

import csv
import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from ..errors import OsteorigError, listing
from ..geometry.arrays import Floats
from .atomic import PathLike
from .cells import NumberReader, is_gap, is_number, is_text
from .names import unescape_formula
from .sniffing import HEAD_LINES, Heading, find_delimiter, find_heading, split
from .text import read_text

MAX_ROWS = 5_000_000
MAX_COLUMNS = 20_000
MAX_VALUES = 100_000_000

_BRACKETED_UNIT = re.compile(r"[\s_]*[(\[]([^()\[\]]{1,20})[)\]]$")
_SUMMARY = re.compile(r"(grand )?totals?:?|sum|mean|average", re.IGNORECASE)
_NOTHING = ',;|\t \xa0"'
_EVIDENCE_ROWS = 500


@dataclass(frozen=True, eq=False)
class Table:
    """The rows of data in a text file. Rows and columns are indexed from 0.

    Attributes:
        source: The file's name, for messages.
        header: Each column's title without its unit; all empty where the file has no header.
        units: Each column's unit as in `x (mm)` or in a row beneath the header, or empty.
        lines: Each row's text.
        line_numbers: Each row's place in the file, from 1, as a spreadsheet shows it.
        empty_rows: The line numbers of the rows below the header that hold only separators.
        rate: The frame rate in Hz, where the format states one above the table.
        ragged: Whether the format leaves out the gaps at the end of a row.
    """

    source: str
    header: tuple[str, ...]
    units: tuple[str, ...]
    delimiter: str
    lines: Sequence[str]
    line_numbers: Sequence[int]
    empty_rows: Sequence[int] = ()
    warnings: tuple[str, ...] = ()
    rate: float | None = None
    ragged: bool = False

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, *titles: str) -> int | None:
        """The column with the first of these titles, whatever its case, spaces and punctuation."""
        for title in titles:
            found = [index for index, key in enumerate(self._keys) if key == _key(title)]
            if any(self.texts(other) != self.texts(found[0]) for other in found[1:]):
                raise OsteorigError(
                    f"{self.source}: columns {listing(str(index + 1) for index in found)} are "
                    f"all called '{self.header[found[0]]}' but differ. Keep one of them."
                )
            if found:
                return found[0]
        return None

    def require(self, *titles: str) -> int:
        """As `find`, but a missing column is an error."""
        column = self.find(*titles)
        if column is None:
            raise OsteorigError(
                f"{self.source} has no column '{titles[0]}'. Add it to the header, which now "
                f"has: {listing(filter(None, self.header))}."
            )
        return column

    def rows(self) -> Iterator[list[str]]:
        """Each row's cells as written."""
        return (split(line, self.delimiter) for line in self.lines)

    def texts(self, column: int) -> list[str]:
        """One column's cells as text."""
        return [
            unescape_formula(row[column].strip()) if column < len(row) else ""
            for row in self.rows()
        ]

    def holds_numbers(self, column: int) -> bool:
        """Whether a column has more numbers and spelt-out gaps than words, going by a sample."""
        cells = [row[column] for row in self._sample if column < len(row) and row[column].strip()]
        return 2 * sum(map(is_text, cells)) < len(cells)

    def numbers(self, columns: Sequence[int], *, infinite: bool = False) -> Floats:
        """The columns' values (R, C), NaN in gaps. `infinite` admits `inf`."""
        values = self._clean_numbers(columns)
        if values is None:
            values = self._any_numbers(columns)
        if not infinite and np.isinf(values).any():
            row, index = np.argwhere(np.isinf(values))[0]
            raise self.error(row, columns[index], "the value is infinite. Write NaN for a gap.")
        return values

    def promising(self, frames: float | None) -> "Table":
        """The table, with a warning if it has fewer rows than the frames that its header states."""
        if not frames or frames <= len(self):
            return self
        note = f"{self.source} has {len(self)} of its {frames:g} frames. Was it cut short?"
        return replace(self, warnings=(*self.warnings, note))

    def error(self, row: int, column: int | None, cause: str) -> OsteorigError:
        """An error that names the file, the row and the column."""
        place = f"{self.source}, row {self.line_numbers[row]}"
        if column is not None:
            title = self.header[column] if column < len(self.header) else ""
            place += f", column {column + 1}" + (f" ({title})" if title else "")
        return OsteorigError(f"{place}: {cause}")

    @cached_property
    def _keys(self) -> list[str]:
        return [_key(title) for title in self.header]

    @cached_property
    def _sample(self) -> list[list[str]]:
        return [split(line, self.delimiter) for line in self.lines[:: len(self) // 20 + 1]]

    @cached_property
    def _commas_in_cells(self) -> bool:
        if self.delimiter != ",":
            return any("," in line for line in self.lines)
        quoted = (split(line, ",") for line in self.lines if '"' in line)
        return any("," in cell for row in quoted for cell in row)

    @cached_property
    def _read_cell(self) -> NumberReader:
        lines = self.lines[:: len(self) // _EVIDENCE_ROWS + 1]
        cells = (cell for line in lines for cell in split(line, self.delimiter)[:100])
        return NumberReader(cells, self.delimiter)

    def _clean_numbers(self, columns: Sequence[int]) -> Floats | None:
        """Read at numpy's speed if no row is too long and all use one decimal mark."""
        delimiter, width, lines = self.delimiter, len(self.header), iter(self.lines)
        long = (line.rstrip(delimiter).count(delimiter) >= width for line in self.lines)
        if delimiter == " " or any(long):
            return None
        if self._commas_in_cells:
            if delimiter != ";" or any("." in line for line in self.lines):
                return None
            lines = (line.replace(",", ".") for line in self.lines)
        with suppress(ValueError):
            return np.loadtxt(
                lines, delimiter=delimiter, usecols=columns, comments=None, quotechar='"', ndmin=2
            )
        return None

    def _any_numbers(self, columns: Sequence[int]) -> Floats:
        values = np.empty((len(self), len(columns)))
        width, needed = len(self.header), max(columns, default=-1) + 1
        for index, row in enumerate(self.rows()):
            if len(row) < needed and not self.ragged:
                cause = f"the row ends after {len(row)} of {width} cells. Complete it or delete it."
                raise self.error(index, len(row), cause)
            if any(map(is_number, row[width:])):
                cause = (
                    f"the row has {len(row)} cells, but the table has {width} columns. Look for "
                    "a separator inside a name or a number, such as a decimal comma."
                )
                raise self.error(index, width, cause)
            row += [""] * (needed - len(row))
            values[index] = self._row_numbers(index, row, columns)
        return values

    def _row_numbers(self, index: int, row: list[str], columns: Sequence[int]) -> list[float]:
        cells = [row[column] for column in columns]
        if not self._commas_in_cells and "_" not in "".join(cells):
            with suppress(ValueError):
                return [np.nan if cell in ("", "NA") else float(cell) for cell in cells]
        values = []
        for column, cell in zip(columns, cells, strict=True):
            try:
                values.append(self._read_cell(cell))
            except ValueError as error:
                raise self.error(index, column, str(error)) from None
        return values


def read_table(path: PathLike) -> Table:
    """The table in a text file."""
    return parse_table(text_lines(path), Path(path).name)


def read_text_table(path: PathLike) -> Table:
    """A table that may hold no number at all. Its first row is its header."""
    rows = {n: line for n, line in enumerate(text_lines(path), 1) if line.strip(_NOTHING)}
    source = Path(path).name
    if len(rows) < 2:
        raise OsteorigError(f"{source} needs a header and at least one row under it.")
    stated = rows[min(rows)].casefold().startswith("sep=")
    delimiter = _take_delimiter(rows, source) if stated else max(",;\t", key=rows[min(rows)].count)
    _join_broken_cells(rows, delimiter, source)
    header = tuple(cell.strip() for cell in split(rows.pop(min(rows)), delimiter))
    table = Table(source, header, ("",) * len(header), delimiter, [*rows.values()], [*rows])
    for row, cells in enumerate(table.rows()):
        if any(cell.strip() for cell in cells[len(header) :]):
            raise table.error(row, None, "it has more cells than the header. Put names in quotes.")
    return table


def text_lines(path: PathLike) -> list[str]:
    """A text file's lines, of which there may be `MAX_ROWS`."""
    text = read_text(path)
    if text.count("\n") > MAX_ROWS:
        raise OsteorigError(
            f"{Path(path).name} has more than the limit of {MAX_ROWS:,} rows. Split it."
        )
    return text.split("\n")


def parse_table(
    lines: Sequence[str],
    source: str,
    *,
    skip: int = 0,
    titles: Sequence[str] | None = None,
    delimiter: str | None = None,
) -> Table:
    """The table in `lines[skip:]`. A format that has its own header gives what it learnt there."""
    rows = dict(enumerate(lines[skip:], skip + 1))
    delimiter = delimiter or _take_delimiter(rows, source)
    if any(_is_too_wide(line, delimiter) for line in rows.values() if len(line) >= MAX_COLUMNS):
        raise OsteorigError(f"{source} has more than the limit of {MAX_COLUMNS:,} columns.")
    _join_broken_cells(rows, delimiter, source)
    empty = [n for n, line in rows.items() if not line.lstrip(_NOTHING)]
    empty_rows = [n for n in empty if delimiter in rows.pop(n).strip(" ")]
    if titles is not None:
        heading = Heading(tuple(titles))
    else:
        heading = find_heading(list(rows.values()), delimiter) if rows else Heading()
    for n in list(islice(rows, heading.lines)):
        del rows[n]
        empty_rows = empty_rows[bisect(empty_rows, n) :]
    for n in [n for n, line in rows.items() if line[0] in "#-=_/`" and not line[1:2].isdigit()]:
        if _is_remark(rows[n], delimiter):
            del rows[n]
    if not rows:
        raise OsteorigError(f"{source} has no rows of numbers. Check that it is the right file.")
    warnings = []
    if len(rows) > 1 and _SUMMARY.fullmatch(split(rows[max(rows)], delimiter)[0].strip()):
        warnings.append(f"{source}: row {rows.popitem()[0]} is a summary, and was left out.")
    texts = list(rows.values())
    header, units = _columns(heading, [split(line, delimiter) for line in texts[:HEAD_LINES]])
    if len(header) * (len(rows) + len(empty_rows)) > MAX_VALUES:
        raise OsteorigError(f"{source} has more than the limit of {MAX_VALUES:,} cells. Split it.")
    return Table(source, header, units, delimiter, texts, list(rows), empty_rows, tuple(warnings))


def _take_delimiter(rows: dict[int, str], source: str) -> str:
    """The separator. A first line that states it for Excel, as `sep=;`, is removed."""
    content = [line for line in rows.values() if line.lstrip(_NOTHING)]
    if not content:
        raise OsteorigError(f"{source} holds no data. Export it again.")
    stated = re.fullmatch(r'"?sep=([,;\t| ])"?[,;\s]*', content[0])
    if not stated:
        return find_delimiter(content)
    del rows[next(n for n, line in rows.items() if line == content[0])]
    return stated[1]


def _is_too_wide(line: str, delimiter: str) -> bool:
    cells = line.split(None if delimiter == " " else delimiter, MAX_COLUMNS)
    return len(cells) > MAX_COLUMNS or len(line) > 500 * MAX_COLUMNS


def _key(title: str) -> str:
    return re.sub(r"[\W_]+", "", title.casefold())


def _is_remark(line: str, delimiter: str) -> bool:
    """Whether a line among the data is a comment or a ruled line."""
    if line.startswith(("# ", "//", "```")) or re.fullmatch(r"[-=_]{3}[-=_+,;|\s]*", line):
        return True
    return line[0] == "#" and all(is_text(cell) or not cell for cell in split(line, delimiter))


def _join_broken_cells(rows: dict[int, str], delimiter: str, source: str) -> None:
    """Join the lines of each quoted cell that has line breaks in it."""
    if not any(line.count('"') % 2 for line in rows.values() if '"' in line):
        return
    numbers, lines = list(rows), list(rows.values())
    reader = csv.reader([*lines, ""], delimiter=delimiter, skipinitialspace=True)
    start = 0
    with suppress(csv.Error):
        for _ in reader:
            if not start < reader.line_num <= len(lines):
                break
            for n in numbers[start + 1 : reader.line_num]:
                rows[numbers[start]] += f" {rows.pop(n)}"
            start = reader.line_num
    if start < len(lines):
        raise OsteorigError(
            f"{source}, row {numbers[start]}: a quotation mark is never closed. Remove it."
        )


def _columns(heading: Heading, rows: list[list[str]]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A title and a unit for every column of the data."""
    titles, units = list(heading.titles), list(heading.units)
    widths = [len(row) for row in rows]
    if not titles:
        titles = [""] * max(widths, key=widths.count)
    elif heading.lines and set(widths) == {len(titles) + 1} and _has_row_names(rows):
        titles, units = ["", *titles], ["", *units]
    units = [unit.strip("()[] ") for unit in [*units, *[""] * len(titles)][: len(titles)]]
    units = ["" if is_gap(unit) else unit for unit in units]
    for index, title in enumerate(titles):
        if (unit := _BRACKETED_UNIT.search(title[-40:])) and unit[0] != title:
            titles[index], units[index] = title.removesuffix(unit[0]), unit[1].strip()
    return tuple(map(unescape_formula, titles)), tuple(units)


def _has_row_names(rows: list[list[str]]) -> bool:
    """Whether rows start with a name that the header has no cell for, as R's write.table has it."""
    names = [row[0].strip() for row in rows]
    counted = all(name.isdecimal() and len(name) < 10 for name in names)
    if not any(row[-1].strip() for row in rows) or len(set(names)) < len(names):
        return False
    return sorted(names, key=int) == names if counted else all(map(is_text, names))
