"""The capstone's tables hold the traps that they are asked for, and no others."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import evalhelpers as eh
from evalhelpers.coursework.capstone.generator import TRAPS, USEFUL_AUC, clients, make_table
from evalhelpers.coursework.capstone.interval_score import interval_score


def table(seed=0, labels=99, **options):
    return make_table(np.random.default_rng(seed), np.random.default_rng(labels), **options)


def strength(rows, column, y):
    return abs(roc_auc_score(y, rows[column].fillna(rows[column].median())) - 0.5)


@pytest.mark.parametrize("client", clients())
def test_every_column_has_a_line_and_the_future_has_no_labels(client):
    made = table(traps=TRAPS, client=client, past=300, future=200, spare=2)
    assert list(made.words.columns) == list(made.past) == [*made.future, made.target]
    assert made.past.shape == (300, 17)
    assert made.outcomes.index.equals(made.future.index)
    assert made.past[made.key.date].max() < made.future[made.key.date].min()
    assert not made.future[made.key.person].isin(made.past[made.key.person]).any()


def test_the_labels_generator_changes_the_outcomes_and_nothing_else():
    one, other = (table(traps=TRAPS[:3], labels=labels) for labels in (1, 2))
    pd.testing.assert_frame_equal(one.past, other.past)
    pd.testing.assert_frame_equal(one.future, other.future)
    assert one.words == other.words
    assert not one.outcomes.equals(other.outcomes)


def test_the_story_is_the_same_whatever_the_traps():
    assert table(client="shop").words.story == table(client="shop", traps=TRAPS).words.story


def test_a_classmates_answer_does_not_carry_over():
    made = [table(seed, client="shop", traps=TRAPS[:3], past=100, future=100) for seed in range(20)]
    assert len({each.key.late for each in made}) == 3
    assert len({each.key.faded for each in made}) >= 4
    assert len({tuple(each.past) for each in made}) == 20


@pytest.mark.parametrize("seed", range(5))
def test_each_trap_is_there_when_asked_for(seed):
    plain = table(seed)
    assert plain.past[plain.key.person].is_unique
    assert roc_auc_score(plain.outcomes, plain.key.chance) > USEFUL_AUC + 0.1

    late = table(seed, traps=["late"])
    assert strength(late.past, late.key.late, late.past[late.target]) > 0.3
    assert strength(late.future, late.key.late, late.outcomes) < 0.05

    drift = table(seed, traps=["drift"])
    early = drift.past[drift.past[drift.key.date] < "2024-05-01"]
    assert strength(early, drift.key.faded, early[drift.target]) > 0.3
    assert strength(drift.future, drift.key.faded, drift.outcomes) < 0.05

    people = table(seed, traps=["people"])
    shares = people.past.groupby(people.key.person)[people.target].mean()
    assert shares.std() > 0.28  # It would be near 0.12 if a person's rows were unrelated.

    assert 0.02 < table(seed, traps=["rare"]).outcomes.mean() < 0.055
    assert np.ptp(table(seed, traps=["no signal"]).key.chance) == 0


def test_strength_sets_how_much_can_be_learned():
    weak, strong = (table(strength=strength) for strength in (0.5, 2))
    assert roc_auc_score(weak.outcomes, weak.key.chance) < 0.7
    assert roc_auc_score(strong.outcomes, strong.key.chance) > 0.82


def test_an_unknown_trap_is_refused():
    with pytest.raises(eh.InputError, match="Did you mean 'drift'"):
        table(traps=["drifts"])


def test_the_interval_score_is_lowest_at_the_true_quantiles():
    achieved = np.random.default_rng(0).normal(size=20_000)
    ends = np.linspace(-3, 3, 31)
    mean = {
        (low, high): interval_score(low, high, achieved).mean()
        for low in ends
        for high in ends[ends >= low]
    }
    assert min(mean, key=mean.get) == pytest.approx((-1.6, 1.6))
