"""The best that a metric lets you do while ignoring the features."""

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier, DummyRegressor

from evalhelpers.errors import collecting_reasons
from evalhelpers.inputs.estimators import Model
from evalhelpers.inputs.labels import Label
from evalhelpers.inputs.vectors import Array
from evalhelpers.predictions.answers import Answers, given_labels
from evalhelpers.predictions.scoring import Scorer
from evalhelpers.splitting.parts import Part

MOST_CONSTANTS = 10
ROWS_TO_CHOOSE_BY = 5_000


def baseline_for(
    scorer: Scorer, train: Part, positive: Label | None, *, classifying: bool
) -> Model:
    """Fitted on `train`. The commonest class would be a straw man: its F1 is usually 0."""
    metric = scorer.metric
    if not classifying:
        best = float(metric.best_constant(train.y))
        return DummyRegressor(strategy="constant", constant=best).fit(train.X, train.y)
    if metric.reads_scores:
        return DummyClassifier().fit(train.X, train.y)
    y = train.y[:: -(-len(train) // ROWS_TO_CHOOSE_BY)]
    answers = pd.Series(train.y).value_counts().index[:MOST_CONSTANTS].tolist()
    answers += [positive] * (positive is not None and positive in train.y)
    options = [
        (DummyClassifier(strategy="constant", constant=[label]), np.full(len(y), label))
        for label in answers
    ]

    def score(said: Array) -> float:
        with collecting_reasons():
            return scorer(given_labels(y, said, "baseline"))

    scores = np.array([score(said) for _, said in options])
    # These reward spreading the answers, or are undefined unless they are spread.
    if not metric.built_in or metric.options.get("average") or np.isnan(scores).all():
        guess = DummyClassifier(strategy="stratified", random_state=0)
        options.append((guess, np.random.default_rng(0).permutation(y)))
        scores = np.append(scores, score(options[-1][1]))
    gains = np.nan_to_num(scores if metric.higher_is_better else -scores, nan=-np.inf)
    return options[int(gains.round(9).argmax())][0].fit(train.X, train.y)


def perfect_score(scorer: Scorer, train: Part) -> float:
    metric = scorer.metric
    if metric.reads_scores:
        return float(bool(metric.higher_is_better))
    y = train.y
    return scorer(given_labels(y, y, "y") if scorer.classes else Answers(y, y))
