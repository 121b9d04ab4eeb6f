import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.dummy import DummyRegressor
from sklearn.tree import DecisionTreeClassifier

import evalhelpers as eh

decompose = eh.BiasVariance.from_predictions
tables = arrays(int, st.tuples(st.integers(2, 8), st.integers(1, 6)), elements=st.integers(0, 3))


@pytest.mark.parametrize(("yes", "no"), [(1, 0), ("ill", "well"), (True, False), (7, -3)])
def test_the_worked_example_under_zero_one_loss(yes, no):
    found = decompose([yes, yes], [[yes, no]] * 3 + [[no, yes]], loss="0-1")
    assert (found.error, found.bias_plus_noise) == (0.5, 0.5)
    assert (found.harmful_variance, found.helpful_variance, found.variance) == (0.125, 0.125, 0)


@given(tables)
def test_the_terms_add_up(table):
    y, rounds = table[0], table[1:]
    for loss, error in ("squared", np.mean((rounds - y) ** 2)), ("0-1", np.mean(rounds != y)):
        found = decompose(y, rounds, loss=loss)
        totals = found.error, found.bias_plus_noise + found.variance, sum(found.terms().values())
        assert totals == pytest.approx([error] * 3)
    assert decompose(y, rounds).variance == pytest.approx(rounds.var(axis=0).mean())


def test_the_variance_of_a_mean_is_the_textbooks(random):
    X, y = random.normal(size=(50, 1)), random.normal(size=50)
    found = eh.bias_variance(DummyRegressor(), X, y, rounds=1000, validation=eh.Part([[0]], [5]))
    assert found.variance == pytest.approx(y.var() / 50, rel=0.15)
    assert found.bias is None


def test_a_known_truth_separates_bias_from_noise(random):
    X = random.uniform(-1, 1, (1000, 1))
    y = X[:, 0] ** 2 + random.normal(0, 0.5, 1000)
    line, parabola = (
        eh.bias_variance(eh.polynomial_regression(d), X, y, truth=lambda X: X[:, 0] ** 2)
        for d in (1, 2)
    )
    assert line.bias == pytest.approx(4 / 45, rel=0.15)  # The variance of x² on [-1, 1].
    assert parabola.bias < 1e-4
    assert parabola.noise == pytest.approx(0.25, rel=0.1)
    assert parabola.variance == pytest.approx(3 * 0.25 / 700, rel=0.25)


def test_any_number_of_jobs_gives_the_same_result(two_classes):
    model = DecisionTreeClassifier(max_features=1)
    one, two = (eh.bias_variance(model, *two_classes, rounds=12, jobs=jobs) for jobs in (1, 2))
    assert one.terms() == two.terms()
    assert one.harmful_variance > 0


@pytest.mark.parametrize("options", [{"rounds": 1}, {"truth": 3}, {"truth": lambda X: [1]}])
def test_bad_input(quantities, options):
    with pytest.raises(eh.InputError, match=next(iter(options))):
        eh.bias_variance(DummyRegressor(), *quantities, **options)
