"""Bias and variance: refit a model on many samples and see where its error comes from."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_classifier

from evalhelpers.errors import InputError
from evalhelpers.inputs.options import random_seed, row_count, whole_number
from evalhelpers.inputs.tables import Table, copy_of
from evalhelpers.inputs.vectors import Array, Floats, Indices, numbers, same_rows
from evalhelpers.selection.decomposition import BiasVariance, decompose_squared, decompose_zero_one
from evalhelpers.selection.estimators import Model, check_refittable, configured, identity
from evalhelpers.selection.layout import layout
from evalhelpers.selection.loop import Loop, Trial
from evalhelpers.selection.parts import Part
from evalhelpers.selection.splits import deal
from evalhelpers.selection.steps import Candidate, candidates
from evalhelpers.selection.study import Study

HELD_OUT = 0.3
MOST_ROUNDS = 100_000


def bias_variance(
    model: Model,
    X: Table,
    y: ArrayLike,
    *,
    rounds: int = 200,
    validation: Part | None = None,
    truth: Callable[[Table], ArrayLike] | None = None,
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
    seed: int = 0,
    jobs: int = 1,
) -> BiasVariance:
    """Refit on `rounds` resamples of the training rows, and decompose the held-out error.

    30% of the rows are held out unless `validation` is given. `truth` is the noise-free function
    of X, for generated data; each round then draws fresh noise around it.

    >>> import evalhelpers as eh
    >>> cars = eh.load("auto")
    >>> line = bias_variance(eh.polynomial_regression(), cars.X[["horsepower"]], cars.y)
    >>> line.bias_plus_noise > 50 * line.variance
    True
    """
    check_refittable(model)
    rounds = whole_number(rounds, "rounds", least=2, most=MOST_ROUNDS)
    folds = _one_fold(model, X, y, groups, time, seed) if validation is None else None
    study = Study(model, X, y, None, folds, validation, groups, time, None, None, seed)
    [(train, held_out, rows)] = study.parts()
    random = np.random.RandomState(study.seed)
    if truth is None:
        samples = (train.take(_bootstrap(study, rows, random)) for _ in range(rounds))
    else:
        signal = _true_values(truth, train, study)
        noise = np.concatenate(
            [train.y - signal, held_out.y - _true_values(truth, held_out, study)]
        )
        noise -= noise.mean()
        samples = (Part(train.X, signal + random.choice(noise, len(train))) for _ in range(rounds))

    fixed, seeds = candidates(model, [{}], study.seed), np.random.default_rng(study.seed)
    is_random = identity(configured(model, {}, 0)) != identity(configured(model, {}, 1))

    def entrant() -> list[Candidate]:
        # A new seed each round, as a model's own randomness is part of its variance.
        return candidates(model, [{}], int(seeds.integers(2**31))) if is_random else fixed

    def predictions() -> Iterator[ArrayLike]:
        trials = (Trial(s, held_out, entrant()) for s in samples)
        for outcome in Loop(study.scorer, jobs, keep_answers=True).run(trials, rounds, "Refits"):
            outcome.raise_failure(f"in round {outcome.trial + 1}")
            assert outcome.answers is not None
            yield outcome.answers[1]

    if truth is None:
        return (decompose_zero_one if study.classifying else decompose_squared)(
            held_out.y, predictions()
        )
    clean, spread = (
        decompose_squared(_true_values(truth, held_out, study), predictions()),
        float(noise.var()),
    )
    return replace(
        clean,
        error=clean.error + spread,
        bias_plus_noise=clean.bias_plus_noise + spread,
        bias=clean.bias_plus_noise,
        noise=spread,
    )


def _one_fold(
    model: Model,
    X: Table,
    y: ArrayLike,
    groups: ArrayLike | None,
    time: ArrayLike | None,
    seed: int,
) -> list[tuple[Indices, Indices]]:
    data = Part(X, y)
    ties = layout(data.X, y, groups, time)
    if len(data) < 3:
        raise InputError(f"X has {len(data)} rows, too few to hold some out and resample the rest.")
    sizes = {"held out": row_count(HELD_OUT, "held out", len(data))}
    stratify = is_classifier(model) and groups is None and time is None
    rows, _ = deal(data, sizes, stratify, ties, random_seed(seed))
    return [(rows["train"], rows["held out"])]


def _bootstrap(study: Study, rows: Indices, random: np.random.RandomState) -> Indices:
    """Positions within `rows`, drawn with replacement: whole groups, or class by class."""
    if study.ties.groups is not None:
        members = _members(study.ties.groups[rows])
        return np.concatenate([members[n] for n in random.randint(len(members), size=len(members))])
    if study.classifying:  # So that no sample loses a rare class altogether.
        members = _members(study.data.y[rows])
        return np.concatenate([random.choice(each, len(each)) for each in members])
    return random.randint(len(rows), size=len(rows))


def _members(keys: Array) -> list[Indices]:
    _, counts = np.unique(keys, return_counts=True)
    return np.split(np.argsort(keys, kind="stable"), counts.cumsum()[:-1])


def _true_values(truth: Callable[[Table], ArrayLike], part: Part, study: Study) -> Floats:
    if study.classifying or not callable(truth):
        raise InputError("truth must be a function of X, and works for regression models only.")
    values = numbers(truth(copy_of(part.X)), "truth(X)")
    same_rows(X=(None, len(part)), **{"truth(X)": (None, len(values))})
    return values
