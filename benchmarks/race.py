"""Time two ways of getting the same answer, turn and turn about."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

ROUNDS, SLOW_ROUNDS = 9, 3
LEAST_SECONDS = 0.02


class Race(NamedTuple):
    name: str
    ours: Callable[[], ArrayLike]
    peer: Callable[[], ArrayLike]
    target: float = 2
    tolerance: float = 1e-9  # Wider only where the two draw different random samples.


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
            f"{self.name:<58}{np.median(self.ours) * 1e3:10.3f}{np.median(self.peer) * 1e3:10.2f}"
            f"{ratio:8.1f}x  ({low:.1f}-{high:.1f})  {self.target:g}x {verdict}"
        )


HEADER = f"{'':<58}{'ours, ms':>10}{'peer, ms':>10}{'ratio':>9}  (quartiles)  target"


def run(race: Race) -> Timing:
    began = time.perf_counter()
    answers = np.asarray(race.ours()), np.asarray(race.peer())
    count = ROUNDS if time.perf_counter() - began < 0.5 else SLOW_ROUNDS
    np.testing.assert_allclose(
        *answers, rtol=race.tolerance, err_msg=f"{race.name}: the answers differ"
    )
    rounds = [(seconds(race.ours), seconds(race.peer)) for _ in range(count)]
    return Timing(race.name, [r[0] for r in rounds], [r[1] for r in rounds], race.target)


def seconds(work: Callable[[], object]) -> float:
    calls, began = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - began) < LEAST_SECONDS:
        work()
        calls += 1
    return elapsed / calls
