"""The one loop that fits and scores. Cross-validation, search, curves and refits all call it."""

import math
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import joblib
import numpy as np
from sklearn.utils.parallel import Parallel, delayed

from evalhelpers.errors import InputError, collecting_reasons
from evalhelpers.inputs.options import is_whole
from evalhelpers.inputs.vectors import Array
from evalhelpers.progress_bar import progress_bar
from evalhelpers.selection.parts import Part
from evalhelpers.selection.scoring import Scorer
from evalhelpers.selection.steps import Candidate, FoldFitter


class Trial(NamedTuple):
    """Some rows to fit on, some to score on, and the candidates to try there."""

    train: Part
    held_out: Part
    candidates: Sequence[Candidate]


@dataclass(frozen=True)
class Outcome:
    """How one candidate did in one trial. A failure has an `error` and no scores."""

    trial: int
    candidate: int
    score: float = math.nan
    train_score: float = math.nan
    answers: tuple[Array, Array] | None = None
    why_undefined: str | None = None
    error: Exception | None = None

    def raise_failure(self, where: str) -> None:
        if self.error is not None:
            raise InputError(
                f"Fitting or scoring the model failed {where}. {describe(self.error)}"
            ) from self.error


def describe(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def _in_parallel(jobs: int, tasks: Iterable[object]) -> Generator[Any]:
    """Results in order. Closing this early, as an error or an interrupt does, stops the workers."""
    try:
        parallel = Parallel(jobs, return_as="generator")
    except ValueError:  # The multiprocessing backend returns only whole lists.
        yield from Parallel(jobs)(tasks)
        return
    results = parallel(tasks)
    try:
        for result in results:  # noqa: UP028 (`yield from` would close it outside the filter.)
            yield result
    finally:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # joblib counts the cancelled tasks.
            results.close()


@dataclass(frozen=True)
class Loop:
    scorer: Scorer
    jobs: int
    score_training: bool = False
    keep_answers: bool = False

    def run(self, trials: Iterable[Trial], fits: int, description: str) -> Iterator[Outcome]:
        """Outcomes trial by trial, the same for any number of jobs. No fitted model is kept."""
        if not is_whole(self.jobs) or self.jobs == 0:
            raise InputError(f"jobs must be a number of cores, or -1 for all, not {self.jobs!r}.")
        batches = self._batches(trials, fits)
        if self.jobs == 1:
            finished = (self._try(*batch) for batch in batches)
        else:
            work: Callable[..., object] = delayed(self._try_all)
            finished = _in_parallel(self.jobs, (work(*each) for each in batches))
        with progress_bar(fits, description) as advance, closing(finished):
            for outcomes in finished:
                for outcome in outcomes:
                    advance()
                    yield outcome

    def _batches(
        self, trials: Iterable[Trial], fits: int
    ) -> Iterator[tuple[int, Trial, list[int]]]:
        # Several batches per worker keep all of them busy; larger ones share more steps.
        size = fits if self.jobs == 1 else math.ceil(fits / 4 / joblib.effective_n_jobs(self.jobs))
        for number, trial in enumerate(trials):
            order = sorted(range(len(trial.candidates)), key=lambda n: trial.candidates[n].keys)
            for start in range(0, len(order), size):
                yield number, trial, order[start : start + size]

    def _try_all(self, number: int, trial: Trial, chosen: list[int]) -> list[Outcome]:
        return list(self._try(number, trial, chosen))

    def _try(self, number: int, trial: Trial, chosen: list[int]) -> Iterator[Outcome]:
        fitter = FoldFitter(trial.train, trial.held_out, keep_train=self.score_training)
        y_train, y = np.asarray(trial.train.y), np.asarray(trial.held_out.y)
        # Under Dask even a forest with no n_jobs would use threads, and add its trees in any order.
        alone = partial(joblib.parallel_config, backend="threading", n_jobs=1)
        one_core = nullcontext if joblib.effective_n_jobs(None) == 1 else alone
        for candidate in chosen:
            try:
                with one_core(), collecting_reasons() as reasons:
                    model, rows = fitter.fit(trial.candidates[candidate])
                    response = self.scorer.respond(model, rows.held_out)
                    score, train_score = self.scorer(y, response), math.nan
                    if self.score_training:
                        train_score = self.scorer(y_train, self.scorer.respond(model, rows.train))
            except Exception as error:  # Users' models can raise anything.
                yield Outcome(number, candidate, error=error)
                continue
            if not reasons and not math.isfinite(score):
                reasons = [f"{self.scorer.metric.name} came out as {score}."]
            answers = (y, response) if self.keep_answers else None
            yield Outcome(number, candidate, score, train_score, answers, next(iter(reasons), None))
