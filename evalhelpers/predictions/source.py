"""The table that predicted rows came from, in which a column for them can be looked up."""

from typing import Any, NamedTuple

from evalhelpers.errors import InputError
from evalhelpers.inputs.tables import Table, named_column
from evalhelpers.inputs.vectors import Array, Indices, plain_array
from evalhelpers.predictions.provenance import Origin


class Source(NamedTuple):
    """`X` (or None) has `size` rows, with a pandas `index` or None. `chosen` were predicted."""

    X: Table
    index: Any
    size: int
    origin: Origin
    chosen: Indices

    def column(self, given: Any, name: str) -> Array:
        """A value for each predicted row: from a column of X, or from values for those rows, for
        all of X, or for the whole table that was split."""
        column = named_column(self.X, given, name)
        values = plain_array(column, name)
        if values.ndim != 1:
            raise InputError(f"{name} must name a column, or hold one value per row.")
        if isinstance(given, str):
            return values[self.chosen]
        labelled = hasattr(column, "iloc") and self.index is not None and column.index.is_unique
        if labelled and not column.index.equals(self.index):
            return values[self._by_label(column.index, name)]
        if len(values) == self.size:
            return values[self.chosen]
        if len(values) == len(self.chosen):
            return values
        if self.origin.rows is not None and len(values) == self.origin.table_rows:
            return values[self.origin.rows[self.chosen]]
        raise InputError(
            f"{name} has {len(values):,} rows, but there are {len(self.chosen):,} predictions. "
            "Pass a value for each, or the name of a column of X."
        )

    def _by_label(self, index: Any, name: str) -> Indices:
        places: Indices = index.get_indexer(self.index[self.chosen])
        if places.min() < 0:
            raise InputError(
                f"{name} has a different pandas index from the predicted rows, so they may not "
                f"line up. To pair them by position, pass {name}.to_numpy()."
            )
        return places
