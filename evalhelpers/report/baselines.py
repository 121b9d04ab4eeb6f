"""The best that a metric lets you do while ignoring the features."""

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier, DummyRegressor

from evalhelpers.errors import collecting_reasons
from evalhelpers.inputs.labels import Label
from evalhelpers.metrics import classification, regression
from evalhelpers.selection.estimators import Model
from evalhelpers.selection.parts import Part
from evalhelpers.selection.scoring import Scorer

MOST_CONSTANTS = 10
ROWS_TO_CHOOSE_BY = 5_000


def baseline_for(
    scorer: Scorer, train: Part, positive: Label | None, *, classifying: bool
) -> Model:
    """Fitted on `train`. The commonest class would be a straw man: its F1 is usually 0."""
    metric = scorer.metric
    if not classifying:
        strategy = "median" if metric.function is regression.mae else "mean"
        return DummyRegressor(strategy=strategy).fit(train.X, train.y)
    if metric.needs in ("probability", "score"):
        return DummyClassifier().fit(train.X, train.y)
    y = train.y[:: -(-len(train) // ROWS_TO_CHOOSE_BY)]
    answers = pd.Series(train.y).value_counts().index[:MOST_CONSTANTS].tolist()
    answers += [positive] * (positive is not None and positive in train.y)
    options = [
        (DummyClassifier(strategy="constant", constant=[label]), np.full(len(y), label))
        for label in answers
    ]
    # These reward spreading the answers, or are undefined unless they are spread.
    if (
        not metric.built_in
        or metric.options.get("average")
        or metric.function is classification.mcc
    ):
        guess = DummyClassifier(strategy="stratified", random_state=0)
        options.append((guess, np.random.default_rng(0).permutation(y)))
    with collecting_reasons():
        scores = np.array([scorer(y, said) for _, said in options])
    gains = np.nan_to_num(scores if metric.higher_is_better else -scores, nan=-np.inf)
    return options[int(gains.round(9).argmax())][0].fit(train.X, train.y)


def perfect_score(scorer: Scorer, train: Part) -> float:
    if scorer.metric.needs in ("probability", "score"):
        return float(bool(scorer.metric.higher_is_better))
    return scorer(train.y, train.y)
