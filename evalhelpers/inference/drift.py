"""How much less a series is worth when each stretch of it follows on from the one before."""

import numpy as np
from scipy import fft

from evalhelpers.inputs.vectors import Floats

# The kinds of series to weigh up. A drift fades away this many times over within the series, and
# has this much plain noise on top. The fastest is no drift at all, which gets a head start.
FADES, NOISES = (
    each.reshape(-1, 1) for each in np.meshgrid(np.geomspace(0.3, 1000, 15), [0, 1, 4])
)
HEAD_START = np.where(FADES > 999, 10, 1)


def drift(totals: Floats) -> float:
    """The variance of a sum of consecutive blocks, over what it would be if they were independent.

    A short series cannot show which kind it is, and slow drift looks milder than it is. So this
    averages over many kinds, each weighted by how likely it makes the waves in these blocks.
    """
    count = len(totals)
    waves = fft.dct(totals, norm="ortho")[1:] ** 2  # The strength of each, from slow to fast.
    if not waves.any():
        return 1
    speeds = 2 * count * np.sin(np.pi / 2 * np.arange(1, count) / count)
    expected = 2 * FADES / (FADES**2 + speeds**2) + NOISES / count
    of_mean = 2 * (FADES + np.expm1(-FADES)) / FADES**2 + NOISES / count
    scale = np.mean(waves / waves.mean() / expected, axis=1, keepdims=True)
    weights = HEAD_START / np.sqrt(scale * expected).prod(axis=1, keepdims=True)
    return max(1, float(np.average(scale * of_mean, weights=weights)))
