import math

import numpy as np
import pytest

import evalhelpers as eh


@pytest.mark.parametrize(
    ("metric", "y_true", "y_pred", "reason"),
    [
        (eh.precision, [1, 0, 1, 0], [0, 0, 0, 0], "no row was predicted as 1"),
        (eh.recall, [0, 0], [0, 1], "no row is actually 1"),
        (eh.specificity, [1, 1], [0, 1], "every row is actually 1"),
        (eh.f1, [0, 0], [0, 0], "no row is 1"),
        (eh.mcc, [0, 1], [1, 1], "one class"),
        (eh.balanced_accuracy, [0, 0], [0, 1], "one class"),
        (eh.roc_auc, [1, 1], [0.2, 0.7], "one class"),
        (eh.r2, [5, 5, 5], [5, 5, 6], "constant"),
        (eh.r2, [0.1, 0.1, 0.1], [0.1, 0.1, 0.2], "constant"),
        (eh.mape, [2, 0], [1, 1], "0 at position 1"),
    ],
)
def test_an_undefined_score_is_nan_with_its_reason(metric, y_true, y_pred, reason):
    with pytest.warns(eh.UndefinedMetricWarning, match=reason) as caught:
        assert math.isnan(metric(y_true, y_pred))
    assert caught[0].filename == __file__


def test_no_alarms_give_zero_recall_and_f1_without_a_warning():
    assert eh.recall([1, 0, 1, 0], [0] * 4) == eh.f1([1, 0, 1, 0], [0] * 4) == 0


@pytest.mark.parametrize("metric", [eh.precision, eh.f1, eh.confusion])
@pytest.mark.parametrize("pair", [("fraud", "ok"), (1, 2)])
def test_the_positive_class_is_never_guessed(metric, pair):
    with pytest.raises(eh.InputError, match=f"{pair[0]!r} and {pair[1]!r}.*positive="):
        metric(pair, pair)


def test_the_positive_class_decides_what_a_score_means():
    y, score = ["fraud", "ok", "fraud", "ok", "ok"], [0.9, 0.2, 0.4, 0.6, 0.1]
    assert eh.roc_auc(y, score, positive="fraud") == pytest.approx(5 / 6)
    with pytest.raises(eh.InputError, match="'fraud' and 'ok'"):
        eh.roc_auc(y, score)
    with pytest.raises(eh.InputError, match="'Fraud' is not one of the labels"):
        eh.logistic_loss(y, score, positive="Fraud")


@pytest.mark.parametrize(("no", "yes"), [(0, 1), (-1, 1), (False, True), (0.0, 1.0)])
def test_the_usual_pairs_need_no_positive(no, yes):
    assert eh.recall([yes, yes, no], [yes, no, no]) == 0.5


def test_many_classes_need_a_positive_or_an_average():
    with pytest.raises(eh.InputError, match=r"3 classes.*average="):
        eh.f1([0, 1, 2], [0, 1, 2])
    with pytest.raises(eh.InputError, match="only one"):
        eh.f1([0, 1, 2], [0, 1, 2], positive=1, average="macro")
    with pytest.raises(eh.InputError, match="Did you mean 'macro'"):
        eh.f1([0, 1, 2], [0, 1, 2], average="Macro")


def test_numbers_of_two_types_match_but_text_does_not():
    assert eh.accuracy([1, 0, 1], [1.0, 0.0, 1.0]) == eh.accuracy([1, 0], [True, False]) == 1
    with pytest.raises(eh.InputError, match="Text never equals a number"):
        eh.accuracy([1, 0, 1], ["1", "0", "1"])


@pytest.mark.parametrize("gap", [math.nan, None, " "])
def test_a_missing_label_does_not_become_a_class(gap):
    with pytest.raises(eh.InputError, match=r"y_true.*position 2"):
        eh.accuracy(["a", "b", gap, "a"], ["a", "b", "a", "a"])


def test_scores_and_labels_are_not_mistaken_for_each_other():
    with pytest.raises(eh.InputError, match=r"y_pred.*eh\.classify"):
        eh.accuracy([1, 0], [0.9, 0.2])
    with pytest.warns(UserWarning, match="predicted labels"):
        eh.roc_auc([1, 1, 0], [1, 0, 0])
    with pytest.raises(eh.InputError, match="between 0 and 1"):
        eh.logistic_loss([1, 0], [2.3, -1.0])


def test_narrow_numbers_do_not_wrap_around():
    y_true, y_pred = np.uint8([10, 200]), np.uint8([30, 100])
    assert (eh.mse(y_true, y_pred), eh.max_error(y_true, y_pred)) == (5200, 100)
    labels = np.int8([-128, 127, 0] * 100)
    assert eh.confusion(labels, labels).counts.diagonal().tolist() == [100] * 3


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_certain_and_wrong_is_infinite(dtype):
    with pytest.warns(eh.UndefinedMetricWarning, match="row 0"):
        assert eh.logistic_loss([1, 0], np.array([0, 0.5], dtype)) == math.inf
    assert eh.logistic_loss([1, 0], np.array([1, 0], dtype)) == 0


def test_logits_stay_exact_where_probabilities_round():
    assert eh.logistic_loss([0], [2000], logits=True) == 2000


def test_classify_includes_the_threshold():
    assert eh.classify([0.29, 0.3], threshold=0.3, labels=("z", "a")).tolist() == ["z", "a"]
    with pytest.raises(eh.InputError, match="threshold"):
        eh.classify([0.5], threshold=50)
    with pytest.raises(eh.InputError, match="labels"):
        eh.classify([0.5], labels=("a", "a"))


@pytest.mark.parametrize("beta", [0, -1, math.inf, "2"])
def test_beta_is_a_positive_number(beta):
    with pytest.raises(eh.InputError, match="beta"):
        eh.fbeta([1, 0], [1, 0], beta=beta)


@pytest.mark.parametrize(
    ("y_true", "y_pred"),
    [([0, 1], [-1, 1]), (["cat", "dog"], ["Cat", "Dog"]), (["1", "0"], ["1.0", "0.0"])],
)
def test_the_same_classes_written_two_ways_are_refused(y_true, y_pred):
    with pytest.raises(eh.InputError, match="two ways"):
        eh.accuracy(y_true, y_pred)
