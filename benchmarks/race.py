"""Time two ways of getting the same answer, turn and turn about."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

ROUNDS = 9
LEAST_SECONDS = 0.05


class Race(NamedTuple):
    name: str
    ours: Callable[[], ArrayLike]
    peer: Callable[[], ArrayLike]
    target: float


class Timing(NamedTuple):
    name: str
    ours: list[float]
    peer: list[float]
    target: float

    @property
    def ratios(self) -> np.ndarray:
        return np.asarray(np.divide(self.peer, self.ours))

    def __str__(self) -> str:
        ratio = np.median(self.ratios)
        low, high = np.quantile(self.ratios, [0.25, 0.75])
        verdict = "met" if ratio >= self.target else "MISSED"
        return (
            f"{self.name:<46}{np.median(self.ours) * 1e3:10.3f}{np.median(self.peer) * 1e3:10.2f}"
            f"{ratio:8.1f}x  ({low:.1f}-{high:.1f})  {self.target:g}x {verdict}"
        )


HEADER = f"{'':<46}{'ours, ms':>10}{'peer, ms':>10}{'ratio':>9}  (quartiles)  target"


def run(race: Race) -> Timing:
    answers = np.asarray(race.ours()), np.asarray(race.peer())
    np.testing.assert_allclose(*answers, rtol=1e-9, err_msg=f"{race.name}: the answers differ")
    rounds = [(_seconds(race.ours), _seconds(race.peer)) for _ in range(ROUNDS)]
    return Timing(race.name, [r[0] for r in rounds], [r[1] for r in rounds], race.target)


def _seconds(work: Callable[[], object]) -> float:
    calls, began = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - began) < LEAST_SECONDS:
        work()
        calls += 1
    return elapsed / calls
