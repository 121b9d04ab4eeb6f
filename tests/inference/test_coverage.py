"""A quick run of `python -m benchmarks.coverage`, with bounds that allow for its few rounds."""

import math

import numpy as np
import pytest

from benchmarks.coverage import lines, simulate


@pytest.mark.parametrize("line", list(lines()), ids=lambda line: line.name)
def test_intervals_cover_and_equal_models_are_seldom_told_apart(line):
    cells = line.cells[:: 1 + len(line.cells) // 6]
    rounds = math.ceil(400 * line.effort / len(cells))
    covered, alarms, declined = np.mean([simulate(line.metric, c, rounds) for c in cells], axis=0)
    luck = 3 * math.sqrt(0.95 * 0.05 / (rounds * len(cells)))
    assert 0.93 - luck < covered < 0.96 + luck
    assert alarms < 0.05 + luck
    assert declined < 0.1
