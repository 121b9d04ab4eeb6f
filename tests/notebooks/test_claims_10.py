"""Lesson 10's experiments, repeated over many seeds."""

import numpy as np
import pytest

import evalhelpers as eh

SEEDS = range(100, 120)


@pytest.fixture(scope="module")
def payments():
    loaded = eh.load("fraud_scores")
    return (loaded.y == "fraud").to_numpy(), loaded.X["score"].to_numpy()


def bill(positive, ranking, threshold, fn_cost=120, fp_cost=5):
    alarm = ranking >= threshold
    return fn_cost * np.sum(positive & ~alarm) + fp_cost * np.sum(~positive & alarm)


def cheapest(positive, ranking, fn_cost=120, fp_cost=5):
    return eh.thresholds(positive, ranking).best(fn_cost=fn_cost, fp_cost=fp_cost).threshold


def test_dropping_good_payments_raises_average_precision_and_leaves_the_auc(payments):
    is_fraud, ranking = payments
    for seed in SEEDS:
        lottery = np.random.default_rng(seed).random(len(is_fraud))
        kept = [is_fraud | (lottery < share) for share in (1, 0.1, 0.01, 0.002)]
        areas = [eh.roc_auc(is_fraud[rows], ranking[rows]) for rows in kept]
        precisions = [eh.average_precision(is_fraud[rows], ranking[rows]) for rows in kept]
        assert np.ptp(areas) < 0.01
        assert np.all(np.diff(precisions) > 0)
        assert precisions[-1] > precisions[0] + 0.2


def test_a_chosen_threshold_and_break_even_both_beat_a_half_on_other_payments(payments):
    is_fraud, ranking = payments
    for seed in SEEDS:
        half = np.random.default_rng(seed).random(len(is_fraud)) < 0.5
        chosen = cheapest(is_fraud[half], ranking[half])
        bills = [bill(is_fraud[~half], ranking[~half], cut) for cut in (chosen, 0.04, 0.5)]
        assert chosen < 0.1
        assert max(bills[:2]) < 0.7 * bills[2]


def test_the_bill_is_about_a_fifth_higher_away_from_the_rows_that_chose(payments):
    is_fraud, ranking = payments
    random, found = np.random.default_rng(100), []
    for _ in range(400):
        few = random.random(len(is_fraud)) < 0.05
        chosen = cheapest(is_fraud[few], ranking[few])
        there = bill(is_fraud[few], ranking[few], chosen)
        found.append((there / few.sum(), (bill(*payments, chosen) - there) / (~few).sum()))
    where_chosen, elsewhere = np.mean(found, axis=0)
    assert 1.12 < elsewhere / where_chosen < 1.35


def test_the_spam_threshold_is_near_break_even_and_beats_no_filter():
    mail, chosen = eh.load("spam"), []
    for seed in SEEDS:
        parts = eh.split(mail.X, mail.y, validation=0.25, test=0.25, seed=seed)
        model = eh.polynomial_classifier(lam=1).fit(parts.train.X, parts.train.y)
        look, final = (
            part.predict(model, positive="spam") for part in (parts.validation, parts.test)
        )
        chosen.append(cheapest(look.y_true == "spam", look.y_score, 1, 10))
        is_spam = final.y_true == "spam"
        assert bill(is_spam, final.y_score, chosen[-1], 1, 10) < is_spam.sum()
    assert np.median(chosen) == pytest.approx(10 / 11, abs=0.06)
