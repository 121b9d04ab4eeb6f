"""The assignments' problems, on several students' data."""

import copy
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import evalhelpers as eh
from evalhelpers.coursework.bank import units
from evalhelpers.coursework.exercise import Choice, Function, Value, lettered
from evalhelpers.coursework.grading.assignment import Assignment
from evalhelpers.locations import lessons

each_week = pytest.mark.parametrize("week", [1, 2, 3])


@cache
def papers(week):
    assignment = Assignment(week, Path("none"))
    drawn = [assignment.paper_for(f"student {number}", "secret") for number in range(8)]
    return [(paper, assignment.problems(paper)) for paper in drawn]


def ridge(degree=1, lam=1):
    terms = PolynomialFeatures(degree, include_bias=False)
    return make_pipeline(StandardScaler(), terms, StandardScaler(), Ridge(lam))


def week_1(area, rent, quoted, lam, costs):
    model = ridge(3, lam).fit(area[:28], rent[:28])
    halves = [(rent[:28], model.predict(area[:28])), (rent[28:], model.predict(area[28:]))]
    keep = np.arange(40) != np.argmax(abs(rent - quoted))
    rmse, mae = metrics.root_mean_squared_error, metrics.mean_absolute_error
    return {
        "fair_test": "Keep all the adverts for one flat on the same side",
        "rows_needed": lambda e, margin: next(
            m for m in range(1, 10**5) if 2 * (e * (1 - e) / m) ** 0.5 <= margin
        ),
        "two_costs": tuple(metrics.mean_squared_error(*each) / 2 for each in halves),
        "next_step": "raise λ" if costs[1] > 2 * costs[0] else "lower λ",
        "one_bad_miss": np.round([rmse(rent, quoted), rmse(rent[keep], quoted[keep])], 1),
        "gain_over_guess": lambda a, b, f: 1 - mae(b, f) / mae(b, [a.mean()] * len(b)),
    }


def week_2(cracked, p, birds, prices):
    f3 = {at / 10: metrics.fbeta_score(cracked, p >= at / 10, beta=3) for at in range(1, 6)}
    said, sang = np.repeat(np.indices((3, 3)).reshape(2, 9), birds.ravel(), axis=1)

    def bill(y, p, threshold, miss, alarm):
        _, fp, fn, _ = metrics.confusion_matrix(y, p >= threshold, labels=[0, 1]).ravel()
        return fn * miss + fp * alarm

    def in_use(recall, specificity, share):
        weights = [share * recall, (1 - share) * (1 - specificity), 1]
        return metrics.precision_score(
            [1, 0, 0], [1, 1, 0], sample_weight=weights, zero_division=np.nan
        )

    return {
        "two_measures": [metrics.zero_one_loss(cracked, p >= 0.5), metrics.log_loss(cracked, p)],
        "best_threshold": max(f3.items(), key=lambda each: round(each[1], 9)),
        "bill": bill,
        "three_birds": [
            metrics.precision_score(sang, said, average=None)[2],
            metrics.recall_score(sang, said, average="macro"),
        ],
        "precision_in_use": in_use,
        "which_score": f"F-beta with β well {'above' if prices[1] > prices[0] else 'below'} 1",
    }


def week_3(dose, growth, truth, refits, curves):
    grid, scoring = {"polynomialfeatures__degree": [1, 2, 3, 4, 5]}, "neg_mean_squared_error"
    folds, peek = KFold(4, shuffle=True, random_state=0), [(np.arange(36), np.arange(36, 48))]
    search = GridSearchCV(ridge(lam=0), grid, cv=folds, scoring=scoring).fit(dose[:36], growth[:36])
    peeked = GridSearchCV(ridge(lam=0), grid, cv=peek, scoring=scoring).fit(dose, growth)

    def by_year(y, year):
        rounds = [(np.where(year < now)[0], np.where(year == now)[0]) for now in sorted(set(year))]
        scores = cross_val_score(DummyRegressor(), y[:, None], y, cv=rounds[1:], scoring=scoring)
        return -scores.mean()

    def simplest(scores, slack):
        errors = [-sum(row) / len(row) for row in scores]
        return min(
            at for at, each in enumerate(errors) if each - min(errors) <= slack * min(errors)
        )

    falling = curves[1, -2] - curves[1, -1] > 2
    return {
        "error_budget": [np.mean((each - truth) ** 2) + 9 for each in (refits, refits.mean(0))],
        "spend_the_month": "collect more rows" if falling else "build a more flexible model",
        "year_by_year": by_year,
        "simplest_near_best": simplest,
        "two_reports": [-search.score(dose[36:], growth[36:]), -peeked.best_score_],
        "find_the_leak": "keeping the 20 best measurements",
    }


@each_week
def test_answers_found_another_way_are_right(week):
    for paper, problems in papers(week):
        data = {k: np.array(v) if isinstance(v, list) else v for k, v in paper.data.items()}
        answers = [week_1, week_2, week_3][week - 1](**data)
        for problem in problems:
            assert problem.judge(answers[problem.variable]).verdict == "right", problem.variable


@each_week
def test_each_mistake_gets_its_own_diagnosis(week):
    for _, problems in papers(week):
        for problem in problems:
            exercise = problem.exercise
            if isinstance(exercise, Choice):
                options = lettered(exercise.options)
                wrong = [(letter, each.mistake) for letter, each in options if not each.right]
                assert len(wrong) == len(options) - 1
            else:
                call = isinstance(exercise, Value)
                wrong = [(m.wrong() if call else m.wrong, m.name) for m in exercise.mistakes]
            for answer, name in wrong:
                assert problem.judge(answer).mistake == name, problem.variable


@each_week
def test_blanks_constants_and_a_classmates_numbers_earn_nothing(week):
    (_, mine), *others = papers(week)
    for number, problem in enumerate(mine):
        exercise = problem.exercise
        assert "hint" not in problem.judge(...).text
        answers = [..., None, 0, "Right."]
        if isinstance(exercise, Function):
            result = exercise.reference(*copy.deepcopy(next(iter(exercise.cases()))))
            answers.append(lambda *_, result=result: result)
        if isinstance(exercise, Value):
            answers += [theirs[number].exercise.reference() for _, theirs in others]
        if isinstance(exercise, Choice):
            assert any(theirs[number].exercise.code() != exercise.code() for _, theirs in others)
        assert not any(problem.judge(answer) for answer in answers)


@each_week
def test_a_week_mixes_kinds_and_points_to_its_own_lessons_and_is_not_in_the_bank(week):
    _, problems = papers(week)[0]
    assert {type(each.exercise) for each in problems} == {Choice, Function, Value}
    assert sum(each.points for each in problems) == 10
    practice = {each.name for unit in units() for each in unit.exercises}
    for exercise, lesson, _ in problems:
        assert 3 * week - 3 <= lesson <= 3 * week
        assert f"## {exercise.section}" in lessons()[lesson].read_text("utf-8")
        assert exercise.name not in practice
        with pytest.raises(eh.InputError):
            eh.solution(exercise.name)


def test_data_depend_on_the_id_and_the_secret_alone():
    assignment = Assignment(2, Path("none"))
    first = assignment.paper_for("007", "one")
    assert assignment.paper_for("007", "one") == first
    for other in (assignment.paper_for("7", "one"), assignment.paper_for("007", "two")):
        assert other.data != first.data
        assert other.code != first.code
