"""What `eh.evaluate` returns."""

import math
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from evalhelpers.inference.comparisons import Comparison
from evalhelpers.inference.intervals import Interval
from evalhelpers.inputs.estimators import Model
from evalhelpers.inputs.vectors import Indices
from evalhelpers.metrics.definition import Metric
from evalhelpers.metrics.ranking import thresholds
from evalhelpers.metrics.reliability import calibration
from evalhelpers.plots.dispatch import plot
from evalhelpers.plots.drawings import Drawing, drawing
from evalhelpers.predictions.table import Predictions
from evalhelpers.report import findings, page
from evalhelpers.results import Result, show, show_settings
from evalhelpers.selection.curves import LearningCurve
from evalhelpers.selection.fold_results import CrossValidation
from evalhelpers.selection.search import Search
from evalhelpers.splitting.leak_checks import Leaks
from evalhelpers.splitting.splits import Split


class TestScore(NamedTuple):
    """`interval` is None where there is no sound one, and `note` says why."""

    name: str
    score: float
    interval: Interval | None
    baseline: float
    note: str


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluation(Result):
    """`model` is fitted on the training rows. `scores` are the test set's, the main one first."""

    model: Model
    metric: Metric
    parts: Split
    leaks: Leaks
    search: Search | None
    cv: CrossValidation
    curve: LearningCurve
    scale: findings.Scale
    look: Predictions
    scores: list[TestScore]
    against_baseline: Comparison | None
    copies: Indices
    left_out: list[str]
    title: str = "Evaluation"

    @property
    def score(self) -> float:
        return self.scores[0].score

    def _findings(self) -> dict[str, findings.Finding]:
        higher = bool(self.metric.higher_is_better)
        return {
            "baseline": findings.against_baseline(self.against_baseline, self.metric.name, higher),
            "fit": findings.fit(self.curve, self.scale, "time order" in self.leaks.checked),
            "more data": findings.more_data(self.curve, self.scale),
        }

    @property
    def verdicts(self) -> dict[str, str]:
        """A word or two on each of "baseline", "fit" and "more data"."""
        return {topic: finding.verdict for topic, finding in self._findings().items()}

    def summary(self) -> list[str]:
        main = self.scores[0]
        margin = (
            f" (95% interval {show(main.interval.low)} to {show(main.interval.high)})"
            if main.interval
            else ""
        )
        return [
            *(
                f"Possible leak, so distrust what follows. {leak.finding} {leak.remedy}"
                for leak in self.leaks
            ),
            f"On {len(self.parts.test):,} test rows, {main.name} is {show(main.score)}{margin}, "
            f"against {show(main.baseline)} for a baseline that ignores the features.",
            *(finding.sentence for finding in self._findings().values()),
        ]

    def frame(self) -> pd.DataFrame:
        rows = {
            each.name: [
                each.score,
                *((each.interval.low, each.interval.high) if each.interval else [math.nan] * 2),
                each.baseline,
            ]
            for each in self.scores
        }
        return pd.DataFrame(rows, index=["test score", "low", "high", "baseline"]).T

    def steps(self) -> list[str]:
        """What was done, in enough detail to do it again."""
        train, test, name = len(self.parts.train), len(self.parts.test), self.metric.name
        steps = [f"The rows were {self.parts.method}: {train:,} to train and {test:,} to test."]
        if self.look.positive is not None:
            steps.append(f"The positive class is {self.look.positive!r}.")
        steps.append(
            f"Leak checks: {', '.join(self.leaks.checked)}. {len(self.leaks) or 'None'} found."
        )
        if self.search:
            count, best = len(self.search.candidates), show_settings(self.search.best_params)
            steps.append(f"Of {count} candidates, {best} had the best cross-validated {name}.")
            steps += self.search.summary()[2:]
        flattered = ", which the choosing flatters" * bool(self.search)
        steps.append(f"On {self.cv.method}, the mean {name} was {show(self.cv.mean)}{flattered}.")
        steps.append("The model was refitted on all the training rows, and tested once.")
        methods = {
            each.name: each.interval.method if each.interval else f"none. {each.note}"
            for each in self.scores
        }
        for method in dict.fromkeys(methods.values()):
            names = ", ".join(name for name, used in methods.items() if used == method)
            steps.append(f"Interval for {names}: {method.rstrip('.')}.")
        if self.against_baseline:
            steps.append(f"Comparison with the baseline: {self.against_baseline.method}.")
        return [*steps, "Each metric has its own baseline: its best answer without the features."]

    def pictured(self) -> list[Any]:
        """The results whose figures suit the task, each for `eh.plot`."""
        look, results = self.look, list[Any]()
        truth, scores = look.answers.truth, look.answers.scores
        results.append(look.confusion() if look.classes else look)
        if len(look.classes) == 2 and scores and len(set(look.y_true)) == 2:
            columns: Any = truth, look.y_score
            results.append(thresholds(*columns, positive=look.positive))
            if scores.probability is not None:
                results.append(calibration(*columns, positive=look.positive))
        return [*results, self.curve, self.search] if self.search else [*results, self.curve]

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain values that JSON can hold. An undefined one is None."""

        def finite(value: float) -> float | None:
            return float(value) if math.isfinite(value) else None

        return {
            "metric": self.metric.name,
            "positive": self.look.positive,
            "rows": {"train": len(self.parts.train), "test": len(self.parts.test)},
            "chosen": show_settings(self.search.best_params) if self.search else None,
            "cross_validation": {
                "mean": finite(self.cv.mean),
                "folds": list(map(finite, self.cv.scores)),
            },
            "test": {
                str(name): dict(
                    zip(["score", "low", "high", "baseline"], map(finite, row), strict=True)
                )
                for name, *row in self.frame().itertuples()
            },
            "verdicts": self.verdicts,
            "findings": self.summary(),
            "leaks": [leak._asdict() for leak in self.leaks],
            "left_out": self.left_out,
            "steps": self.steps(),
        }

    def _repr_html_(self) -> str:
        pictures = [plot(each) for each in self.pictured()]
        for picture in pictures:  # Enough for these simple figures, and half the work.
            picture.set_layout_engine("tight", pad=0.6)
        return page.body(self.summary(), self.table_html(), pictures, self.steps(), self.left_out)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the report as one HTML file that needs nothing else."""
        Path(path).write_text(page.document(self.title, self._repr_html_()), encoding="utf-8")


@drawing.register
def _evaluation(found: Evaluation) -> Drawing:
    return drawing(found.pictured()[0])
