import numpy as np
import pytest

import evalhelpers as eh


@pytest.mark.parametrize(
    ("counts", "scores"),
    [
        ((1000, 200, 800, 8000), (0.9, 0.5556, 0.8333, 0.6667)),
        ((100, 170, 30, 700), (0.8, 0.7692, 0.3704, 0.5)),
        ((6, 1, 2, 5), (0.7857, 0.75, 0.8571, 0.8)),
    ],
)
def test_the_worked_matrices(counts, scores):
    tp, fn, fp, tn = counts
    from_rows = eh.confusion(np.repeat([1, 1, 0, 0], counts), np.repeat([1, 0, 1, 0], counts))
    for matrix in eh.ConfusionMatrix.from_counts(tp=tp, fn=fn, fp=fp, tn=tn), from_rows:
        assert (matrix.tp, matrix.fn, matrix.fp, matrix.tn) == counts
        assert matrix.counts.tolist() == [[tp, fn], [fp, tn]]
        found = (matrix.accuracy, matrix.precision, matrix.recall, matrix.f1)
        assert found == pytest.approx(scores, abs=5e-5)


def test_huge_counts_do_not_overflow():
    matrix = eh.ConfusionMatrix.from_counts(tp=3 * 10**12, fn=10**12, fp=10**12, tn=3 * 10**12)
    assert matrix.mcc == pytest.approx(0.5)


def test_an_absent_class_still_has_its_row():
    assert eh.confusion([0, 0], [0, 0]).counts.tolist() == [[0, 0], [0, 2]]
    assert eh.confusion(["ok"], ["ok"], positive="fraud").tn == 1


def test_one_class_against_the_rest():
    y_true, y_pred = ["a", "b", "c", "c"], ["c", "a", "c", "b"]
    matrix = eh.confusion(y_true, y_pred, positive="c")
    assert (matrix.tp, matrix.fn, matrix.fp, matrix.tn) == (1, 1, 1, 1)
    assert eh.recall(eh.confusion(y_true, y_pred), average="macro") == pytest.approx(1 / 6)


@pytest.mark.parametrize("tp", [-1, 1.5, 0])
def test_counts_are_checked(tp):
    with pytest.raises(eh.InputError, match="tp"):
        eh.ConfusionMatrix.from_counts(tp=tp, fn=0, fp=0, tn=0)


def test_too_many_classes_are_refused_only_for_the_matrix():
    prices = np.arange(100_000)
    assert eh.accuracy(prices, prices) == 1
    with pytest.raises(eh.InputError, match="100,000 classes"):
        eh.confusion(prices, prices)


def test_labels_stay_text_in_the_table():
    html = eh.confusion(["<b>", "x"], ["<b>", "x"], positive="<b>")._repr_html_()
    assert "<b>" not in html
    assert "actual &lt;b&gt;" in html
