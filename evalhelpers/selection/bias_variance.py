"""Bias and variance: refit a model on many samples and see where its error comes from."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_classifier

from evalhelpers.errors import InputError
from evalhelpers.fitting.experiment import Experiment, Rows
from evalhelpers.fitting.loop import reseed, run_each
from evalhelpers.fitting.unfitted import configured
from evalhelpers.inputs.estimators import Model, check_refittable
from evalhelpers.inputs.labels import labels
from evalhelpers.inputs.options import answers_scikit_learn, random_seed, row_count, whole_number
from evalhelpers.inputs.tables import Table, take
from evalhelpers.inputs.vectors import Array, Floats, Indices, numbers, same_rows
from evalhelpers.predictions.dependence import Column
from evalhelpers.predictions.from_model import predict
from evalhelpers.selection.decomposition import BiasVariance, decompose_squared, decompose_zero_one
from evalhelpers.splitting.dealing import deal
from evalhelpers.splitting.folds import Pair
from evalhelpers.splitting.identity import identity
from evalhelpers.splitting.parts import Part, rows_of

HELD_OUT = 0.3
MOST_ROUNDS = 100_000


@answers_scikit_learn
def bias_variance(
    model: Model,
    X: Table,
    y: ArrayLike | None = None,
    *,
    rounds: int = 200,
    validation: Part | None = None,
    truth: Callable[[Table], ArrayLike] | None = None,
    groups: Column = None,
    time: Column = None,
    seed: int = 0,
    jobs: int = 1,
) -> BiasVariance:
    """Refit on `rounds` resamples of the training rows, and decompose the held-out error.

    30% of the rows are held out unless `validation` is given. `truth` is the noise-free function
    of X, for generated data; each round then draws fresh noise around it.

    >>> import evalhelpers as eh
    >>> cars = eh.load("auto")
    >>> line = eh.bias_variance(eh.polynomial_regression(), cars.X[["horsepower"]], cars.y)
    >>> line.bias_plus_noise > 50 * line.variance
    True
    """
    check_refittable(model)
    rounds = whole_number(rounds, "rounds", least=2, most=MOST_ROUNDS)
    data = rows_of(X, y, groups, time)
    folds = [_one_fold(data, is_classifier(model), seed)] if validation is None else None
    experiment = Experiment(model, data, folds, validation, seed=seed)
    unfitted = experiment.fresh()
    experiment.use_arrays_for([unfitted])
    [(train, held_out)] = experiment.pairs()
    y_held_out, random = experiment.scored.y[held_out], np.random.RandomState(seed)
    if truth is not None:
        signal = _true_values(truth, experiment.data, train, experiment)
        clean = _true_values(truth, experiment.scored, held_out, experiment)
        noise = np.concatenate([experiment.data.y[train] - signal, y_held_out - clean])
        noise -= noise.mean()
    is_random = identity(configured(model, {}, 0)) != identity(configured(model, {}, 1))

    def samples() -> Iterator[tuple[Rows, Rows, int]]:
        # A new seed each round, as a model's own randomness is part of its variance.
        seeds, draw = np.random.default_rng(seed), _bootstrap(experiment, train, random)
        for _ in range(rounds):
            sample, scored = experiment.fold(draw() if truth is None else train, held_out)
            if truth is not None:
                sample = sample._replace(y=signal + random.choice(noise, len(train)))
            yield sample, scored, int(seeds.integers(2**31))

    def fit_and_predict(sample: Rows, scored: Rows, own_seed: int) -> Array:
        reseed(own_seed)
        fitted = configured(model, {}, own_seed) if is_random else copy.deepcopy(unfitted)
        fitted.fit(sample.X, sample.y)
        return predict(fitted, scored.X, scored.truth, ["values"], spare=False).y_pred

    refits = run_each(
        fit_and_predict,
        samples(),
        rounds,
        jobs=jobs,
        seed=seed,
        where=lambda number: f"in round {number + 1}",
        title="Refits",
    )
    with closing(refits):
        if truth is None:
            decompose = decompose_zero_one if experiment.classifying else decompose_squared
            return decompose(y_held_out, refits)
        found, of_noise = decompose_squared(clean, refits), float(noise.var())
    return replace(
        found,
        error=found.error + of_noise,
        bias_plus_noise=found.bias_plus_noise + of_noise,
        bias=found.bias_plus_noise,
        noise=of_noise,
    )


def _one_fold(data: Part, classifying: bool, seed: int) -> Pair:
    if len(data) < 3:
        raise InputError(f"X has {len(data)} rows, too few to hold some out and resample the rest.")
    sizes = {"held out": row_count(HELD_OUT, "held out", len(data))}
    strata = labels(data.y, "y") if classifying else None
    rows, _ = deal(len(data), sizes, strata, data._dependence, random_seed(seed))
    return rows["train"], rows["held out"]


def _bootstrap(
    experiment: Experiment, rows: Indices, random: np.random.RandomState
) -> Callable[[], Indices]:
    """What draws some of `rows` with replacement: whole groups, or class by class."""
    if (groups := experiment.data._dependence.groups) is not None:
        members = _members(groups[rows])
        return lambda: rows[
            np.concatenate([members[n] for n in random.choice(len(members), len(members))])
        ]
    if experiment.classifying:  # So that no sample loses a rare class altogether.
        members = _members(experiment.data.y[rows])
        return lambda: rows[np.concatenate([random.choice(each, len(each)) for each in members])]
    return lambda: rows[random.randint(len(rows), size=len(rows))]


def _members(keys: Array) -> list[Indices]:
    _, counts = np.unique(keys, return_counts=True)
    return np.split(np.argsort(keys, kind="stable"), counts.cumsum()[:-1])


def _true_values(
    truth: Callable[[Table], ArrayLike], part: Part, rows: Indices, experiment: Experiment
) -> Floats:
    if experiment.classifying or not callable(truth):
        raise InputError("truth must be a function of X, and works for regression models only.")
    values = numbers(truth(take(part.X, rows)), "truth(X)")
    same_rows(X=(None, len(rows)), **{"truth(X)": (None, len(values))})
    return values
