import json
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import balanced_accuracy_score, mean_absolute_error, roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold, train_test_split
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import evalhelpers as eh


def test_a_search_agrees_with_the_same_steps_by_hand(quantities):
    X, y = quantities
    grid, model = {"alpha": [100, 0.1]}, Ridge()
    before = pickle.dumps((model, X, y))
    found = eh.evaluate(model, X, y, grid=grid, metric=eh.mae)
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, random_state=0)
    folds = KFold(5, shuffle=True, random_state=0)
    search = GridSearchCV(Ridge(), grid, cv=folds, scoring="neg_mean_absolute_error").fit(
        X_train, y_train
    )
    assert found.cv.mean == pytest.approx(-search.best_score_)
    assert found.score == pytest.approx(mean_absolute_error(y_test, search.predict(X_test)))
    assert found.scores[0].baseline == pytest.approx(np.abs(y_test - np.median(y_train)).mean())
    assert pickle.dumps((model, X, y)) == before


@pytest.mark.parametrize(
    "model", [LogisticRegression(), SVC(), DecisionTreeClassifier(random_state=0)]
)
def test_two_classes_are_judged_by_roc_auc(two_classes, model):
    X, y = two_classes
    found = eh.evaluate(model, X, y, positive="ill")
    X_train, X_test, y_train, y_test = train_test_split(
        X, y, test_size=0.3, stratify=y, random_state=0
    )
    model.fit(X_train, y_train)
    ranking = (
        model.decision_function(X_test)
        if isinstance(model, SVC)
        else model.predict_proba(X_test)[:, 1]
    )
    assert found.score == pytest.approx(roc_auc_score(y_test, ranking))
    assert "ROC curve" in found._repr_html_()
    with pytest.raises(eh.InputError, match="positive="):
        eh.evaluate(model, X, y)


def test_many_classes_in_groups():
    data = eh.load("vowels")
    found = eh.evaluate(KNeighborsClassifier(1), data.X, data.y, groups=data.groups)
    assert found.score == pytest.approx(
        balanced_accuracy_score(found.look.y_true, found.look.y_pred)
    )
    assert max(found.score, found.cv.mean) < 0.7  # A shuffled split gives over 0.9.
    assert "shared groups" in found.leaks.checked


def wave(rows, seed, noise=0.3):
    random = np.random.default_rng(seed)
    X = random.uniform(-3, 3, (rows, 2))
    return X, np.cos(2 * X[:, 0]) + random.normal(0, noise, rows)


@pytest.mark.parametrize(
    ("model", "rows", "expected"),
    [
        (Ridge(), 3000, {"fit": "underfits", "more data": "would not help"}),
        (DecisionTreeRegressor(), 400, {"baseline": "better", "fit": "overfits"}),
        (KNeighborsRegressor(12), 400, {"baseline": "better", "more data": "would help"}),
        (DecisionTreeRegressor(max_depth=5), 5000, {"fit": "no gap"}),
    ],
)
def test_the_verdicts_on_known_faults(model, rows, expected):
    right = [
        expected.items() <= eh.evaluate(model, *wave(rows, seed)).verdicts.items()
        for seed in range(5)
    ]
    assert sum(right) >= 4


def test_noise_is_seldom_said_to_beat_the_baseline():
    verdicts = [
        eh.evaluate(Ridge(), *wave(150, seed, 1000)).verdicts["baseline"] for seed in range(30)
    ]
    assert verdicts.count("better") <= 2
    assert verdicts.count("cannot tell") >= 20


def test_copies_are_left_out_and_a_giveaway_comes_first(quantities):
    X, y = quantities
    twice = eh.evaluate(Ridge(), np.tile(X, (2, 1)), np.tile(y, 2))
    assert twice.score == eh.evaluate(Ridge(), X, y).score
    assert twice.left_out[0].startswith("60 rows")
    houses = eh.load("houses")
    leaky = eh.evaluate(Ridge(), houses.X.assign(tax=houses.y / 100).head(900), houses.y.head(900))
    assert leaky.summary()[0].startswith("Possible leak")


def test_the_page_stands_alone_and_text_stays_text(two_classes, tmp_path):
    X, y = two_classes
    label = r"<script>$\bad{$"
    X = pd.DataFrame(X).rename(columns=str).assign(**{"<img src=x>": y == "ill"})
    found = eh.evaluate(
        LogisticRegression(), X, np.where(y == "ill", label, "well"), positive=label
    )
    found.save(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "<script" not in page
    assert "&lt;img src=x&gt;" in page
    assert set(re.findall(r'src="(.{5})', page)) == {"data:"}
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["positive"] == label


@pytest.mark.parametrize(
    ("rows", "y", "cause"), [(20, None, "20 distinct rows"), (60, 1, "always 1")]
)
def test_too_little_to_evaluate(quantities, rows, y, cause):
    X, target = (each[:rows] for each in quantities)
    with pytest.raises(eh.InputError, match=cause):
        eh.evaluate(Ridge(), X, target if y is None else np.full(rows, y))


@pytest.mark.parametrize("metric", ["f1", "recall", "precision", "mcc", "f1_macro"])
def test_noise_does_not_beat_the_baseline_of_any_metric(metric):
    def verdict(seed):
        random = np.random.default_rng(seed)
        X, y = random.normal(size=(300, 3)), random.random(300) < 0.4
        return eh.evaluate(DecisionTreeClassifier(), X, y, metric=metric).verdicts["baseline"]

    assert [verdict(seed) for seed in range(8)].count("better") <= 1


def test_the_verdicts_do_not_depend_on_a_metrics_scale():
    X, y = wave(400, 0)

    def verdicts(**options):
        return eh.evaluate(DecisionTreeClassifier(), X, y > 0, **options).verdicts

    percent = verdicts(metric=lambda a, b: 100 * np.mean(a == b), higher_is_better=True)
    assert percent == verdicts(metric="accuracy")
    assert (percent["fit"], verdicts(metric="mcc")["baseline"]) == ("overfits", "better")


def test_rare_positives_in_time(random):
    X, y = random.normal(size=(300, 2)), np.arange(300) % 12 == 0
    late, early = y & (np.arange(300) > 60), y & (np.arange(300) < 200)
    assert len(eh.evaluate(LogisticRegression(), X, late, time=range(300)).cv.scores) == 3
    with pytest.raises(eh.InputError, match="test rows hold no True"):
        eh.evaluate(LogisticRegression(), X, early, time=range(300))
