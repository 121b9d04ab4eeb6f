import warnings
from functools import partial

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics as reference

import evalhelpers as eh

pytestmark = pytest.mark.filterwarnings("ignore::evalhelpers.UndefinedMetricWarning")


def pairs(first, second=None):
    rows = st.tuples(first, first if second is None else second)
    return st.lists(rows, min_size=2, max_size=40).map(
        lambda found: tuple(zip(*found, strict=True))
    )


def quietly(function, *arguments, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return function(*arguments, **options)


hundredths = st.integers(-100_000, 100_000).map(lambda n: n / 100)
label_sets = st.sampled_from([(0, 1), (-1, 1), (3, 70, 900), (0, 1, 2, 3), ("b", "a", "c")])
label_pairs = label_sets.flatmap(lambda labels: pairs(st.sampled_from(labels)))

ONE_CLASS = [
    (eh.precision, reference.precision_score),
    (eh.recall, reference.recall_score),
    (eh.f1, reference.f1_score),
    (partial(eh.fbeta, beta=0.5), partial(reference.fbeta_score, beta=0.5)),
    (partial(eh.fbeta, beta=10), partial(reference.fbeta_score, beta=10)),
]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (eh.mse, reference.mean_squared_error),
        (eh.squared_error_cost, lambda *both: reference.mean_squared_error(*both) / 2),
        (eh.rmse, reference.root_mean_squared_error),
        (eh.mae, reference.mean_absolute_error),
        (eh.max_error, reference.max_error),
        (eh.mape, reference.mean_absolute_percentage_error),
        (eh.r2, reference.r2_score),
    ],
)
@given(pairs(hundredths.filter(bool), hundredths))
def test_regression(ours, theirs, pair):
    assume(len(set(pair[0])) > 1)
    assert ours(*pair) == pytest.approx(theirs(*pair))


@given(label_pairs)
def test_scores_of_all_classes(pair):
    assert eh.accuracy(*pair) == pytest.approx(reference.accuracy_score(*pair))
    assert eh.misclassification_rate(*pair) == pytest.approx(reference.zero_one_loss(*pair))
    assume(len(set(pair[0])) > 1 and len(set(pair[1])) > 1)
    balanced = quietly(reference.balanced_accuracy_score, *pair)
    assert eh.balanced_accuracy(*pair) == pytest.approx(balanced)
    assert eh.mcc(*pair) == pytest.approx(reference.matthews_corrcoef(*pair))


@pytest.mark.parametrize(("ours", "theirs"), ONE_CLASS)
@given(label_pairs)
def test_each_class_and_the_averages(ours, theirs, pair):
    classes = sorted({*pair[0], *pair[1]})
    each = theirs(*pair, average=None, zero_division=np.nan)
    assert [ours(*pair, positive=label) for label in classes] == pytest.approx(each, nan_ok=True)
    # scikit-learn leaves an undefined class out of the mean; we make the mean undefined.
    assert ours(*pair, average="macro") == pytest.approx(each.mean(), nan_ok=True)
    assert ours(*pair, average="micro") == pytest.approx(theirs(*pair, average="micro"))
    if not np.isnan(each).any():
        assert ours(*pair, average="weighted") == pytest.approx(theirs(*pair, average="weighted"))


@given(pairs(st.booleans()))
def test_specificity_is_the_recall_of_the_negatives(pair):
    expected = reference.recall_score(*pair, pos_label=False, zero_division=np.nan)
    assert eh.specificity(*pair) == pytest.approx(expected, nan_ok=True)


@given(label_pairs)
def test_confusion(pair):
    matrix = eh.confusion(*pair, positive=pair[0][0])
    assert matrix.classes[0] == pair[0][0]
    expected = quietly(reference.confusion_matrix, *pair, labels=list(matrix.classes))
    assert matrix.counts.tolist() == expected.tolist()


@given(pairs(st.sampled_from([0, 1]), st.integers(1, 19).map(lambda n: n / 20)))
def test_probabilities(pair):
    y, p = map(np.array, pair)
    expected = reference.log_loss(y, p, labels=[0, 1])
    assert eh.logistic_loss(y, p) == pytest.approx(expected)
    assert eh.logistic_loss(y, np.log(p / (1 - p)), logits=True) == pytest.approx(expected)
    assume(len(set(y)) == 2)
    assert eh.roc_auc(y, p) == pytest.approx(reference.roc_auc_score(y, p))


def test_input_longer_than_a_block(random):
    y, guess = random.normal(5, 1, (2, 50_001))
    assert eh.r2(y, guess) == pytest.approx(reference.r2_score(y, guess))
    assert eh.max_error(y, guess) == reference.max_error(y, guess)
    guess[50_000] = np.inf
    with pytest.raises(eh.InputError, match="y_pred is infinite at position 50000"):
        eh.mae(y, guess)
