import re

import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import roc_auc_score

import evalhelpers as eh
from evalhelpers.datasets.catalogue import CATALOGUE
from evalhelpers.locations import DATA


@pytest.mark.parametrize("name", CATALOGUE)
def test_a_set_is_whole_and_as_its_credit_describes(name):
    data = eh.load(name)
    listed = re.search(rf"\| `{name}` \| ([\d,]+) \|", (DATA / "README.md").read_text("utf-8"))
    assert f"{len(data):,}" == listed[1]
    assert data.frame().notna().all(axis=None)
    # In these, different people, flights or payments can look the same.
    assert name in {"census", "flights", "fraud_scores"} or not data.frame().duplicated().any()
    assert (data.positive is not None) == (data.y.nunique() == 2)
    assert data.positive is None or data.positive in set(data.y)


def test_malignant_is_the_class_that_scikit_learn_codes_as_zero():
    assert ((eh.load("tumours").y == "malignant") == (load_breast_cancer().target == 0)).all()


def test_fraud_scores_have_the_true_prevalence():
    payments = eh.load("fraud_scores")
    assert (len(payments), (payments.y == "fraud").sum()) == (284_807, 492)
    assert roc_auc_score(payments.y == "fraud", payments.X["score"]) == pytest.approx(
        0.976, abs=0.002
    )


def test_the_first_of_the_two_years_is_the_bikes_set():
    one, two = eh.load("bikes"), eh.load("bikes_two_years")
    first_year = two.frame()[two.time.dt.year == 2011]
    assert first_year.equals(one.frame()[first_year.columns])


def test_the_files_stay_small():
    assert sum(path.stat().st_size for path in DATA.glob("*.gz")) < 4_000_000


def test_a_mistyped_name_gets_the_nearest():
    with pytest.raises(eh.InputError, match="Did you mean 'tumours'"):
        eh.load("Tumors")


def test_noise_free_points_follow_their_boundary():
    points = eh.make_points(300, boundary="parabola", noise=0)
    model = eh.polynomial_classifier(2, lam=1e-9).fit(points.X, points.y)
    assert eh.accuracy(points.y, model.predict(points.X)) == 1
