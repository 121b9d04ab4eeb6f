"""The live figure of what a threshold costs: lesson 10."""

from evalhelpers.datasets.catalogue import load
from evalhelpers.explore.explorer import Control, Explorer, Frame, stage
from evalhelpers.metrics.ranking import thresholds
from evalhelpers.plots import marks
from evalhelpers.plots.style import BLUE, INK, dress, logarithmic

FP_COST = 5
CUTS = (0.002, 0.005, 0.01, 0.02, 0.04, 0.1, 0.2, 0.5, 0.9)
FN_COSTS = (5, 20, 50, 120, 500, 2000)


def costs() -> Explorer:
    """The threshold and the cost of a false negative, against the total for lesson 10's fraud."""
    payments = load("fraud_scores")
    every = thresholds(payments.y, payments.X["score"], positive="fraud")

    def place_of(threshold: float) -> int:
        return int((every.threshold >= threshold).sum()) - 1

    def draw(threshold: float, miss: int) -> Frame:
        best = every.best(fn_cost=miss, fp_cost=FP_COST)
        place = place_of(threshold)
        fn, fp = int(every.fn[place]), int(every.fp[place])
        cost = round(best.costs[place])
        picture, (left, right) = stage(
            2,
            f"At {threshold:g} the total cost is {cost:,} dollars; the lowest is {best.cost:,.0f}",
            f"There are {fn} false negatives at {miss:,} dollars and {fp:,} false positives at "
            f"{FP_COST}. The cheapest threshold is {best.threshold:.2g}.",
            widths=[3, 2],
        )
        dress(left, "threshold (the cheapest is ringed)", "total cost (dollars)")
        left.step(every.threshold[1:], best.costs[1:], where="post", color=BLUE, linewidth=2.2)
        left.axvline(threshold, color=INK, linewidth=2)
        marks.ring(left, best.threshold, best.cost)
        left.set(xlim=(0.001, 1.1), ylim=(600, 1_200_000))
        logarithmic(left, "x")
        logarithmic(left, "y")
        left.minorticks_off()  # They are slow to draw.
        dress(right, "dollars", title=f"FN {fn}, FP {fp:,}")
        charges = {"false\nnegatives": miss * fn, "false\npositives": FP_COST * fp}
        # One scale for each price, so that the bars can be compared as the threshold moves.
        dearest = max(best.costs[place_of(cut)] for cut in CUTS)
        marks.bars(right, charges, shown="{:,}".format)
        right.set_xlim(0, 1.45 * dearest)
        right.set_xticks([])
        numbers = {"misses": fn, "false alarms": fp, "bill": cost}
        return Frame(picture, numbers | {"cheapest": best.threshold, "smallest bill": best.cost})

    return Explorer(
        "costs",
        draw,
        threshold=Control("threshold", CUTS, 0.5),
        miss=Control("cost of a false negative", FN_COSTS, 120, "{:,} dollars"),
    )
