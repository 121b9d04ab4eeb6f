"""The checker on small exercises of its own, so that these tests outlive any lesson."""

import numpy as np
import pytest

import evalhelpers as eh
from evalhelpers.coursework.diagnosis import diagnose
from evalhelpers.coursework.exercise import Function

WORDS = {"name": "x", "title": "", "section": "", "question": "", "hints": ("", ""), "why": ""}
LABELS = [
    (np.array([1, 0, 1]), np.array([1, 1, 0])),
    (np.array([1, 1, 1, 0]), np.array([1, 0, 1, 0])),
    (np.array([0, 1, 1, 0, 1]), np.array([1, 1, 1, 1, 1])),
]


def function(reference, cases=LABELS, mistakes=(), **more):
    return Function(reference=reference, cases=lambda: cases, mistakes=mistakes, **WORDS, **more)


def judge(exercise, answer):
    return diagnose(exercise, answer, "Reread.")


def accuracy(y, predicted):
    return np.mean(y == predicted)


def through_a_helper(y, predicted):
    return eh.accuracy(y, predicted)


@pytest.mark.parametrize("answer", [eh.accuracy, lambda y, p: through_a_helper(y, p)])
def test_an_exercise_may_ask_for_an_answer_without_eh(answer):
    assert judge(function(accuracy), answer)
    feedback = judge(function(accuracy, uses_eh=False), answer)
    assert not feedback
    assert "calls `eh`" in feedback.text


def test_scikit_learn_and_a_model_that_the_trial_passes_are_not_eh():
    from sklearn.metrics import accuracy_score

    assert judge(function(accuracy, uses_eh=False), accuracy_score)
    cases = [(eh.accuracy, *case) for case in LABELS]
    exercise = function(lambda metric, y, p: metric(y, p), cases, uses_eh=False)
    assert judge(exercise, lambda metric, y, p: float(metric(y, p)))
