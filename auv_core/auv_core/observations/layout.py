"""Assigns columns to the terms that a kernel writes side by side, so that nobody counts offsets by hand."""


class Layout:
    """The columns of a row of named terms, in the order in which they were added."""

    def __init__(self) -> None:
        self._offsets: dict[str, int] = {}
        self._fixed_width = 0

    def add(self, name: str, width: int) -> int:
        """Reserve the next `width` columns for the term `name`, and return the first of them."""
        self._offsets[name] = self._fixed_width
        self._fixed_width += width
        return self._offsets[name]

    def add_last(self, name: str) -> int:
        """Give the rest of the row to a term whose width depends on the vehicle, and return its first column."""
        return self.add(name, width=0)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._offsets)

    def width(self, last_width: int) -> int:
        """Of the whole row, given the width of the last term."""
        return self._fixed_width + last_width

    def columns(self, last_width: int) -> dict[str, slice]:
        """Each term's columns, given the width of the last term."""
        starts = list(self._offsets.values())
        stops = [*starts[1:], self.width(last_width)]
        return {name: slice(start, stop) for name, start, stop in zip(self.names, starts, stops, strict=True)}
