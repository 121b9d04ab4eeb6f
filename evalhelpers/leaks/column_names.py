"""What a column's name says about it: a person's code, a category, a time or a row number."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pandas as pd

YEARS = (1500, 2200)

_ENTITY = re.compile(
    "account|animal|author|case|chick|child|client|customer|device|driver|employee|family|firm|"
    "household|individual|machine|member|mouse|mrn|participant|patient|person|player|pupil|rat|"
    "respondent|session|speaker|student|subj|subject|user"
)
_CATEGORY = re.compile(
    "area|branch|brand|category|city|class|country|county|department|district|item|neighbou?rhood|"
    "postcode|product|province|region|shop|state|store|town|type|zip|zipcode"
)
_TIME = re.compile("date|day|month|period|quarter|t|time|timestamp|week|year|yr")
_CODES = {"code", "id", "key", "name", "no", "nr", "num", "number", "ref"}


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def _stem(name: str) -> str:
    return "".join(word for word in _words(name) if word not in _CODES).removesuffix("id")


def is_identifier(name: str) -> bool:
    words = _words(name)
    is_known = _ENTITY.fullmatch(_stem(name)) or names_a_category(name)
    joined = bool(is_known) and words[-1].endswith("id")
    return joined or not {"id", "uuid", "pid", "uid"}.isdisjoint(words[:1] + words[-1:])


def names_a_category(name: str) -> bool:
    return bool(_CATEGORY.fullmatch(_stem(name)))


def names_an_entity(name: str) -> bool:
    """Something of which a model in use will meet new ones."""
    return bool(_ENTITY.fullmatch(_stem(name))) or (
        is_identifier(name) and not names_a_category(name)
    )


def names_a_time(name: str) -> bool:
    return bool(_TIME.fullmatch("".join(_words(name)))) or _words(name)[-1:] == ["date"]


def names_a_calendar(name: str) -> bool:
    """A time, or a part of one. Whoever predicts knows it in advance."""
    return names_a_time(name) or _stem(name) in ("hour", "hr", "weekday", "dayofweek", "season")


def is_saved_index(name: str, column: pd.Series[Any]) -> bool:
    """The row labels that pandas and R write in front of a table."""
    saved = re.fullmatch(r"(?i)unnamed: \d+|column 1|index|level_0|row[\W_]?(name|number)s?", name)
    return bool(saved) and column.dtype.kind in "iu" and column.is_unique


def numbers_the_rows(name: str, column: pd.Series[Any]) -> bool:
    """Whole numbers that nearly all differ and leave few gaps, in whatever order."""
    if column.dtype.kind not in "iu" or len(column) < 20:
        return False
    if is_saved_index(name, column) or is_identifier(name):
        return True
    steps = np.diff(np.sort(column.dropna().to_numpy()))
    return bool(len(steps) and steps.min() >= 1 and np.mean(steps == 1) > 0.8)
