"""Week 2, on lessons 4 to 6: classification error, the confusion matrix, precision and recall."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import evalhelpers as eh
from evalhelpers.coursework.exercise import Choice, Function, Mistake, Option, Value
from evalhelpers.coursework.grading.problem import NO_HINTS, Problem


def draw(random: np.random.Generator) -> dict[str, Any]:
    cracked = random.permutation(np.arange(60) < random.integers(14, 26)).astype(int)
    logits = random.normal(np.where(cracked, 1, -1) * random.uniform(0.3, 1.6), 1.4)
    p = np.clip(1 / (1 + np.exp(-logits)), 0.01, 0.99).round(2)
    p[np.flatnonzero(cracked)[:2]] = 0.5
    right = [random.integers(150, 300), random.integers(40, 90), random.integers(5, 30)]
    return {
        "cracked": cracked,
        "p": p,
        "birds": random.integers(1, 30, (3, 3)) + np.diag(right),
        "prices": random.permutation([random.integers(2, 9), random.integers(20, 90) * 10]),
    }


def bill(y: Any, p: Any, threshold: float, miss: float, alarm: float) -> Any:
    said = p >= threshold
    return miss * np.sum((y == 1) & ~said) + alarm * np.sum((y == 0) & said)


def _decisions() -> Iterator[tuple[Any, ...]]:
    yield np.array([1, 1, 0, 0]), np.array([0.1, 0.2, 0.9, 0.3]), 0.6, 10, 3
    yield np.array([1]), np.array([0.5]), 0.5, 7, 2
    yield np.array([0, 0]), np.array([0.3, 0.4]), 0.3, 7, 2
    random = np.random.default_rng(0)
    for rows, threshold in ((8, 0.2), (15, 0.7), (30, 0.4), (50, 0.8)):
        yield random.integers(0, 2, rows), random.integers(1, 10, rows) / 10, threshold, 25, 4


BILL = Function(
    name="bill",
    title="the bill",
    section="Which mistake is worse?",
    question="`y` holds labels, 0 or 1, and `p` a model's probabilities of 1. It decides by lesson "
    "4's rule, but at `threshold`. Each false negative costs `miss`, each false positive costs "
    "`alarm`, and right decisions are free. Return the total cost.",
    reference=bill,
    cases=_decisions,
    mistakes=[
        Mistake(
            "swaps the two kinds of mistake",
            lambda y, p, at, miss, alarm: bill(y, p, at, alarm, miss),
            "You charged each kind of mistake the other's price. A name's second word is what the "
            "model said.",
        ),
        Mistake(
            "uses > at the threshold",
            lambda y, p, at, miss, alarm: bill(y, p, at + 1e-9, miss, alarm),
            "You treat a probability that is exactly on the threshold as a 0.",
        ),
        Mistake(
            "ignores the threshold",
            lambda y, p, at, miss, alarm: bill(y, p, 0.5, miss, alarm),
            "You decide at 0.5, whatever threshold is passed.",
        ),
        Mistake(
            "averages the bill",
            lambda y, *rest: bill(y, *rest) / len(y),
            "That is the cost for each row, and the total was asked for.",
        ),
    ],
    hints=NO_HINTS,
    why="Once each kind of mistake has a price, the bill is the metric.",
)


def precision_in_use(recall: float, specificity: float, share: float) -> Any:
    caught = recall * share
    alarms = caught + (1 - specificity) * (1 - share)
    return caught / alarms if alarms else np.nan


def _if_undefined(value: float) -> Callable[..., Any]:
    return lambda *given: np.nan_to_num(precision_in_use(*given), nan=value)


IN_USE = Function(
    name="precision-in-use",
    title="precision in a new place",
    section="Two questions",
    question="A detector finds the share `recall` of the positives, and leaves the share "
    "`specificity` of the negatives alone. It is moved to a place where the positives make up "
    "`share` of all cases. Return its precision there, or `np.nan` if that has no value.",
    reference=precision_in_use,
    cases=lambda: [
        (0.8, 0.9, 0.2),
        (0.9, 0.99, 0.01),
        (0.6, 0.7, 0.4),
        (0.5, 1.0, 0.1),
        (0.0, 0.8, 0.3),
        (0.0, 1.0, 0.3),
        (0.95, 0.6, 0.9),
    ],
    mistakes=[
        Mistake(
            "ignores how rare the positives are",
            lambda recall, specificity, share: precision_in_use(recall, specificity, 0.5),
            "Your result is for equally common classes. Rare positives bring more false alarms "
            "for each true one.",
        ),
        Mistake(
            "takes TN for FP",
            lambda recall, specificity, share: precision_in_use(recall, 1 - specificity, share),
            "You counted the negatives that are left alone as false alarms.",
        ),
        Mistake(
            "calls undefined precision 1",
            _if_undefined(1),
            "You give full precision to a detector that never raises an alarm.",
        ),
        Mistake(
            "calls undefined precision 0",
            _if_undefined(0),
            "With no alarms at all you give 0, as if every alarm had been false.",
        ),
    ],
    hints=NO_HINTS,
    why="Recall and specificity travel with a detector. Precision also depends on the place.",
)


def _two_measures(cracked: Any, p: Any) -> Value:
    def reference() -> Any:
        return [eh.misclassification_rate(cracked, eh.classify(p)), eh.logistic_loss(cracked, p)]

    return Value(
        name="two-measures",
        title="two measures",
        section="The second measure: charge for misplaced confidence",
        question="A model has inspected 60 welds. `cracked` is 1 for those that really are "
        "cracked, and `p` is its probability of a crack. Give its misclassification rate and its "
        "logistic loss, as a list of two numbers.",
        reference=reference,
        mistakes=[
            Mistake(
                "uses > at the threshold",
                lambda: [np.mean((p > 0.5) != cracked), reference()[1]],
                "You treat a probability of exactly 0.5 as a 0.",
            ),
            Mistake(
                "gives accuracy for error",
                lambda: [1 - reference()[0], reference()[1]],
                "Your first number is the share that the model got right.",
            ),
            Mistake(
                "sums without averaging",
                lambda: np.multiply(reference(), [1, 60]),
                "Your loss is a total, which grows with the number of welds.",
            ),
            Mistake(
                "drops the minus of the loss",
                lambda: np.multiply(reference(), [1, -1]),
                "Your loss is negative, as the logarithm of a probability is. A charge is not.",
            ),
            Mistake(
                "charges only the positives",
                lambda: [reference()[0], -np.mean(cracked * np.log(p))],
                "Your loss charges nothing for the sound welds, however sure it was of a crack.",
            ),
        ],
        hints=NO_HINTS,
        why="The rate judges the decisions, and the loss judges the probabilities behind them.",
    )


def _best_threshold(cracked: Any, p: Any) -> Value:
    def reference() -> Any:
        tried = [0.1, 0.2, 0.3, 0.4, 0.5]
        scores = [eh.fbeta(cracked, eh.classify(p, threshold=at), beta=3) for at in tried]
        return [tried[np.argmax(np.round(scores, 12))], max(scores)]

    def best(beta: float, positive: int = 1) -> Any:
        scores = {
            at: eh.fbeta(cracked, eh.classify(p, threshold=at), beta=beta, positive=positive)
            for at in (0.1, 0.2, 0.3, 0.4, 0.5)
        }
        return max(scores.items(), key=lambda each: each[1])

    return Value(
        name="best-threshold",
        title="where to raise the alarm",
        section="Tilting the balance",
        question="Those welds are not the test set, so you may choose with them. The engineers "
        "want the F-beta in which a missed crack counts nine times as much as a false alarm. Of "
        "the thresholds 0.1, 0.2, 0.3, 0.4 and 0.5, which scores best (the lowest, in a tie), and "
        "what does it score? Give a list of the two.",
        reference=reference,
        mistakes=[
            Mistake(
                "does not square β",
                lambda: best(9),
                "Your score counts a miss 81 times as much as a false alarm: the weight is β².",
            ),
            Mistake(
                "inverts β",
                lambda: best(1 / 3),
                "Your score leans to precision, so it is false alarms that count for more.",
            ),
            Mistake("gives F1", lambda: best(1), "That is F1, which counts both mistakes alike."),
            Mistake(
                "scores the wrong class",
                lambda: best(3, positive=0),
                "You scored how well the model finds sound welds.",
            ),
        ],
        hints=NO_HINTS,
        why="A miss counts β² times as much as a false alarm, so β is 3.",
    )


def _three_birds(birds: Any) -> Value:
    def reference() -> Any:
        return [birds[2, 2] / birds[2].sum(), np.mean(np.diag(birds) / birds.sum(axis=0))]

    return Value(
        name="three-birds",
        title="someone else's matrix",
        section="Check the labels on the axes",
        question="`birds` is the confusion matrix of a birdsong app, for sparrow, robin and wren "
        "in that order. Its makers give a row to each answer of the app, and a column to each "
        "bird that was really singing. Give the precision for wrens and the macro average of "
        "recall, as a list of two numbers.",
        reference=reference,
        mistakes=[
            Mistake(
                "transposes the matrix",
                lambda: _three_birds(birds.T).reference(),
                "You read the rows as the actual birds, which swaps precision and recall.",
            ),
            Mistake(
                "gives micro for macro",
                lambda: [reference()[0], np.trace(birds) / birds.sum()],
                "Your average counts every song equally, so it is the accuracy, and mostly "
                "about sparrows.",
            ),
            Mistake(
                "swaps precision and recall",
                lambda: [birds[2, 2] / birds[:, 2].sum(), reference()[1]],
                "Your first number divides by the real wrens, which makes it their recall.",
            ),
        ],
        hints=NO_HINTS,
        why="Precision divides by what was predicted, which in this layout is a row.",
    )


def _which_score(recheck: int, shipped: int) -> Choice:
    misses_matter = shipped > recheck
    reading = (
        "A faulty part that passes is a false negative, and costs far more than a false alarm."
        if misses_matter
        else "A good part that is rejected is a false positive, and costs far more than a miss."
    )
    return Choice(
        name="which-score",
        title="a score for the factory",
        section="Tilting the balance",
        question="One part in 200 is faulty, and faulty is the positive class. Rejecting a good "
        f"part costs {recheck} dollars, and passing a faulty one costs {shipped}. Which of these "
        "scores is best for choosing among inspection models?",
        options=[
            Option("F-beta with β well above 1.", reading, misses_matter, "inverts β"),
            Option("F-beta with β well below 1.", reading, not misses_matter, "inverts β"),
            Option(
                "Accuracy, as it counts both kinds of mistake.",
                "It counts them alike, and passing every part would score 99.5%.",
                mistake="trusts accuracy under imbalance",
            ),
            Option(
                "The ordinary average of precision and recall.",
                "Rejecting every part would score about 50%, and the prices play no part.",
                mistake="averages precision and recall arithmetically",
            ),
        ],
        hints=NO_HINTS,
        why=reading,
    )


def problems(cracked: Any, p: Any, birds: Any, prices: Any) -> list[Problem]:
    return [
        Problem(_two_measures(cracked, p), lesson=4, points=2),
        Problem(_best_threshold(cracked, p), lesson=6, points=2),
        Problem(BILL, lesson=5, points=1),
        Problem(_three_birds(birds), lesson=5, points=2),
        Problem(IN_USE, lesson=6, points=2),
        Problem(_which_score(*prices), lesson=6, points=1),
    ]
