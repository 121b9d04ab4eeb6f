"""A table becomes features and a target, with a reason for all that is left out."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evalhelpers.errors import InputError
from evalhelpers.inputs.labels import Label, labels, listing, looks_like_classes, usual_pair
from evalhelpers.inputs.options import one_of
from evalhelpers.report.findings import left_out

# Enough for a test set and five folds to get a row each.
LEAST_IN_A_CLASS = 8
MOST_CLASSES = 200
YEARS = (1500, 2200)
IDENTIFIER = re.compile(
    r"(?i)(.*[\W_])?id|id[\W_].*|index|row[\W_]?(name|number)s?|(?-i:.*[a-z]I[dD])"
)


class Prepared(NamedTuple):
    X: pd.DataFrame
    y: "pd.Series[Any]"
    classifying: bool
    positive: Label | None
    ties: dict[str, "pd.Series[Any]"]
    notes: list[str]


def column_named(table: pd.DataFrame, name: str, option: str) -> str:
    """The column that a user means, whatever the case in which they typed it."""
    alike = [column for column in table.columns if column.casefold() == name.strip().casefold()]
    return (
        alike[0] if len(alike) == 1 else one_of(name, f"column for {option}", list(table.columns))
    )


def prepare(
    table: pd.DataFrame,
    target: str,
    *,
    positive: str | None = None,
    groups: str | None = None,
    time: str | None = None,
    drop: Sequence[str] = (),
    keep: Sequence[str] = (),
    text: Sequence[str] = (),
    task: str | None = None,
) -> Prepared:
    """`table` is indexed by line number, as `eh.read_table` gives it."""
    given = {"target": target, "groups": groups, "time": time}
    roles = {role: column_named(table, name, f"--{role}") for role, name in given.items() if name}
    # A name may hold a comma itself, so split only those that are no column's.
    names = [each for name in drop for each in ([name] if name in table else name.split(","))]
    dropped = {column_named(table, name, "--drop") for name in names}
    kept = {column_named(table, name, "--keep or --text") for name in (*keep, *text)}
    target, notes = roles["target"], list(table.attrs.get("notes", []))
    if list(roles.values()).count(target) > 1 or target in dropped:
        raise InputError(f"{target!r} is the target, so it cannot be dropped or have another role.")
    for role, name in roles.items():
        table = _without(table, table[name].isna(), f"{name!r}, the {role}, is missing", notes)
    if table.empty:
        raise InputError(
            f"No row has a value for {listing(list(roles.values()))}. Check the names."
        )
    _refuse_unusable(table.drop(columns=list(dropped - set(roles.values()))), roles.get("time"))
    classifying = _is_classification(table[target], task, notes)
    if classifying:
        table = _without_rare_classes(table, target, notes)
    excluded = dict.fromkeys(dropped, "--drop names it")
    excluded |= {name: f"--{role} names it" for role, name in roles.items()}
    features: dict[str, pd.Series[Any]] = {}
    for name in table.columns.drop(target):
        if why := excluded.get(name) or (None if name in kept else _useless(name, table[name])):
            notes.append(f"Column {name!r} is not a feature, because {why}.")
        else:
            features |= _as_features(name, table[name], taken=list(table.columns))
    if not features:
        raise InputError(f"No column is left to predict {target!r} from. {' '.join(notes)}")
    y = table[target]
    ties = {role: table[name] for role, name in roles.items() if role != "target"}
    chosen = _positive(y, positive) if classifying else None
    if positive is not None and not classifying:
        raise InputError(f"--positive names a class, but {target!r} is a quantity. See --task.")
    return Prepared(pd.DataFrame(features), y, classifying, chosen, ties, notes)


def _without(
    table: pd.DataFrame, rows: "pd.Series[bool]", why: str, notes: list[str]
) -> pd.DataFrame:
    if rows.any():
        notes.append(left_out(table.index[rows].tolist(), "line", why))
    return table[~rows]


def _refuse_unusable(table: pd.DataFrame, time: str | None) -> None:
    """What the package would refuse later, in the file's own terms."""
    for name, column in table.select_dtypes("number").items():
        if len(lines := table.index[np.isinf(column.to_numpy(dtype=float))]):
            raise InputError(
                f"Line {lines[0]} has an infinite {name!r}. Correct or empty that cell."
            )
    if time is not None and table[time].dtype.kind not in "iufM":
        raise InputError(
            f"Column {time!r} holds text, such as {table[time].iloc[0]!r}, so --time cannot put "
            "it in order. Write the times as full dates, such as 2024-01-31, or as numbers."
        )


def _is_classification(y: "pd.Series[Any]", task: str | None, notes: list[str]) -> bool:
    if y.dtype.kind == "M":
        raise InputError(f"The target {y.name!r} holds dates. Predict a number of days instead.")
    if task is not None or y.dtype.kind not in "iuf":
        return task != "regression"
    counts = y.value_counts()
    if not looks_like_classes(y.to_numpy()) or len(counts) <= 2:
        return looks_like_classes(y.to_numpy())
    classes = bool(counts.min() >= LEAST_IN_A_CLASS)
    taken, other = ("classes", "regression") if classes else ("a quantity", "classification")
    notes.append(
        f"The {len(counts)} whole numbers in {y.name!r} were taken as {taken}. "
        f"If that is wrong, pass --task {other}."
    )
    return classes


def _without_rare_classes(table: pd.DataFrame, target: str, notes: list[str]) -> pd.DataFrame:
    counts = table[target].value_counts()
    rare = counts.index[counts < LEAST_IN_A_CLASS].tolist()
    if len(counts) > MOST_CLASSES or (len(counts) > 1 and len(counts) - len(rare) < 2):
        raise InputError(
            f"The target {target!r} has {len(counts):,} classes, of which {len(rare):,} have under "
            f"{LEAST_IN_A_CLASS} rows ({listing(rare) if rare else 'none'}). A report needs 2 to "
            f"{MOST_CLASSES} classes with at least that many. Merge classes, or collect more rows."
        )
    why = f"a class needs {LEAST_IN_A_CLASS} rows, which rules out {listing(rare or [''])}"
    return _without(table, table[target].isin(rare), why, notes)


def _useless(name: str, column: "pd.Series[Any]") -> str | None:
    present = column.dropna()
    distinct = present.nunique()
    if distinct == 0 or (distinct == 1 and len(present) == len(column)):
        return "it is empty" if distinct == 0 else "it has only one value"
    if column.dtype.kind in "bM" or distinct < 20:
        return None
    if column.dtype.kind not in "iuf":
        mostly_new = distinct > len(present) / 2
        return "most rows have a text of their own (see --keep)" if mostly_new else None
    if IDENTIFIER.fullmatch(name):
        return "its name marks it as an identifier (see --keep and --groups)"
    steps = np.diff(present.to_numpy())
    if steps.min() >= 1 and np.mean(steps == 1) > 0.8 and not present.between(*YEARS).all():
        return "it counts the rows, like an identifier (see --keep)"
    return None


def _as_features(
    name: str, column: "pd.Series[Any]", taken: Sequence[str]
) -> dict[str, "pd.Series[Any]"]:
    """Arithmetic on each row alone. Whatever is learned from rows happens inside the folds."""
    if column.dtype.kind == "M":
        stem = name + "'" * any(other.startswith(f"{name} (") for other in taken)
        days = (column - pd.Timestamp(0, tz=column.dt.tz)) / pd.Timedelta(days=1)
        return {
            name: days,
            f"{stem} (month)": column.dt.month_name(),
            f"{stem} (weekday)": column.dt.day_name(),
        }
    if column.dtype.kind in "biuf":
        return {name: column.astype(float)}
    return {name: column.astype("str")}


def _positive(y: "pd.Series[Any]", typed: str | None) -> Label | None:
    classes = labels(y, str(y.name)).classes
    if typed is not None:
        named = {str(label).casefold(): label for label in classes}
        return named[one_of(typed.strip().casefold(), "class for --positive", named)]
    if len(classes) == 2 and not usual_pair(classes):
        raise InputError(
            f"The target {y.name!r} has the classes {listing(classes)}. Say which one you want to "
            f'detect, as in --positive "{y.value_counts().idxmin()}".'
        )
    return None
