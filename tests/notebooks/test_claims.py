"""A lesson shows one seed. These repeat its experiments over many, so that no claim is luck."""

from functools import partial

import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import evalhelpers as eh

SEEDS = range(100, 130)


def share(claim, seeds=SEEDS):
    return np.mean([claim(seed) for seed in seeds])


def points(rows, seed, **options):
    made = eh.make_points(rows, seed=seed, **options)
    return eh.Part(made.X.to_numpy(), made.y.to_numpy(dtype=str))


def curve(model, name, values, train, held_out, metric):
    return eh.complexity_curve(
        model, name, values, train.X, train.y, validation=held_out, metric=metric
    )


@pytest.fixture(scope="module")
def houses():
    return eh.load("houses").frame()


def house_parts(houses, features, rows, seed):
    sample = houses.sample(rows + 500, random_state=seed)
    parts = eh.split(sample[features], sample["price"], test=500)
    return parts.train, parts.test.unseal("test")


@pytest.mark.parametrize(
    ("features", "rows"), [(["size"], 6), (["size", "bedrooms", "floors", "age"], 150)]
)
def test_lesson_1_degree_4_fits_houses_better_and_predicts_them_worse(houses, features, rows):
    def claim(seed):
        found = curve(
            eh.polynomial_regression(),
            "degree",
            [1, 4],
            *house_parts(houses, features, rows, seed),
            eh.rmse,
        )
        return found.train[1] < found.train[0] and found.validation[1] > 2 * found.validation[0]

    assert share(claim) >= 0.9


def test_lesson_2_the_line_beats_the_memoriser_on_fresh_points():
    def claim(seed):
        parts = points(70, seed), points(2000, 0)
        found = curve(eh.polynomial_classifier(lam=1e-6), "degree", [1, 10], *parts, eh.accuracy)
        return found.train[1] == 1 and found.best_value == 1

    assert share(claim) >= 0.9


def test_lesson_3_a_middling_penalty_beats_both_extremes(houses):
    def claim(seed):
        parts = house_parts(houses[houses["size"] <= 3500], ["size"], 20, seed)
        found = curve(
            eh.polynomial_regression(8), "lam", [0, *np.logspace(-3, 3, 7), 1e6], *parts, eh.mse
        )
        return 0 < found.best_value < 1e6 and (np.diff(found.train) > 0).all()

    assert share(claim) >= 0.8


def digit_parts(digits, pair, seed):
    chosen = digits.y.isin(pair)
    parts = eh.split(digits.X[chosen], digits.y[chosen] == pair[1], seed=seed)
    return parts.train, parts.test.unseal("test")


def test_lesson_4_zero_is_easy_and_a_weak_penalty_raises_the_loss_on_eights():
    run = partial(curve, eh.polynomial_classifier(), "lam")
    parts = partial(digit_parts, eh.load("digits"))
    assert share(lambda seed: run([1], *parts([0, 1], seed), eh.accuracy).best_score) > 0.995
    losses = [
        run([1e-8, 1, 100], *parts([1, 8], seed), eh.logistic_loss).validation for seed in SEEDS
    ]
    weak, middling, strong = np.mean(losses, axis=0)
    assert min(weak, strong) > 2 * middling


def test_lesson_5_eight_is_among_the_hardest_digits():
    digits, missed = eh.load("digits"), np.zeros(10)
    for seed in SEEDS[:5]:
        parts = eh.split(digits.X, digits.y, seed=seed)
        look = parts.test.predict(eh.polynomial_classifier(lam=1).fit(parts.train.X, parts.train.y))
        missed += np.bincount(look.y_true[look.y_true != look.y_pred], minlength=10)
    assert 8 in missed.argsort()[-2:]


def test_lesson_7_the_true_degree_wins_and_more_rows_cure_only_variance():
    sample = partial(points, boundary="parabola", noise=0.25)
    run = partial(
        curve,
        eh.polynomial_classifier(lam=1e-7),
        "degree",
        [1, 2, 6],
        held_out=sample(2000, 0),
        metric=eh.misclassification_rate,
    )
    small = [run(sample(60, seed)) for seed in SEEDS]
    assert np.mean([each.best_value == 2 and each.train[2] == 0 for each in small]) >= 0.8
    few = np.mean([each.validation for each in small], axis=0)
    many = np.mean([run(sample(1280, seed)).validation for seed in SEEDS[:5]], axis=0)
    assert abs(few[0] - many[0]) < 0.02
    assert few[2] - many[2] > 0.05
    assert many[2] - many[1] < 0.015


def test_lesson_8_degree_2_beats_degree_1_on_cars_by_more_than_any_later_gain():
    cars = eh.load("auto")

    def claim(seed):
        train = eh.split(cars.X[["horsepower"]], cars.y, test=0.2, seed=seed).train
        errors = eh.complexity_curve(
            eh.polynomial_regression(), "degree", range(1, 6), train.X, train.y, folds=4, seed=seed
        ).validation
        return errors[0] - errors[1] > 3 * (errors[1] - errors.min())

    assert share(claim) == 1


def test_lesson_9_curved_boundaries_win_on_the_moons():
    def claim(seed):
        train = eh.split(*make_moons(200, noise=0.25, random_state=seed), test=0.2).train
        search = partial(eh.grid_search, X=train.X, y=train.y, metric=eh.f1, folds=4)
        grid = {"svc__kernel": ["linear", "poly"], "svc__gamma": [0.1, 1, 10]}
        svm = search(make_pipeline(StandardScaler(), SVC(degree=3, coef0=1)), grid)
        logistic = search(eh.polynomial_classifier(), {"degree": [1, 2, 3, 4]})
        return svm.best_params["svc__kernel"] == "poly" and logistic.best_params["degree"] >= 3

    assert share(claim, SEEDS[:15]) >= 0.9
