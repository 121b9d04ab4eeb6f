"""The briefs: what they show, what they refuse, and what their feedback names."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import evalhelpers as eh
from benchmarks.capstone import MODELS, hand_in, outcomes
from evalhelpers.coursework import tutor
from evalhelpers.coursework.capstone.briefs import BRIEFS, table_for
from evalhelpers.coursework.capstone.generator import TRAPS
from evalhelpers.locations import NOTEBOOKS

CLAIM = {"metric": eh.roc_auc, "low": 0.65, "high": 0.75, "ship": True}


@pytest.fixture(autouse=True)
def progress(tmp_path, monkeypatch):
    monkeypatch.setenv("EVALHELPERS_PROGRESS", str(tmp_path / "progress.json"))
    tutor._progress_file.cache_clear()
    yield
    tutor._progress_file.cache_clear()


def risk_for(name, *flaws, model="line"):
    return hand_in(table_for(name, 1), MODELS[model], flaws)[0]


def claim_around(name, risk, off, half_width, **changes):
    """Claim an interval whose middle is `off` above what the risks will achieve."""
    middle = roc_auc_score(table_for(name, 1).outcomes, risk) + off
    ends = {"low": middle - half_width, "high": middle + half_width}
    return eh.brief(name).claim(risk, **CLAIM | ends | changes)


def test_the_open_briefs_cover_every_trap_and_announce_none():
    open_briefs = BRIEFS.keys() - {"garage"}
    assert {trap for name in open_briefs for trap in BRIEFS[name]["traps"]} == set(TRAPS)
    for name in open_briefs:
        job = eh.brief(name)
        assert not re.search(r"(?i)\b(drift|leak|late|rare|signal|trap)", repr(job))
        assert vars(job).keys() == {"name", "attempt", "past", "future", "target"}
        assert job.target not in job.future
    assert (NOTEBOOKS / "19_capstone.ipynb").read_text("utf-8").count("The future gave") == 4


def test_an_attempt_is_repeatable_and_the_next_is_fresh():
    del eh.brief("lender").past["overdue"]
    assert "overdue" in eh.brief(" Lender").past
    assert not eh.brief("lender").future.equals(eh.brief("lender", attempt=2).future)


@pytest.mark.parametrize(
    ("spoil", "changes", "remedy"),
    [
        (lambda risk: risk[:-5], {}, "1,995 predictions for the 2,000 rows"),
        (lambda risk: risk > 0.5, {}, r"not predict\(X\)"),
        (lambda risk: np.c_[1 - risk, risk], {}, r"\[:, 1\]"),
        (lambda risk: np.r_[np.nan, risk[1:]], {}, "missing value"),
        (lambda risk: pd.Series(risk, range(3000, 5000)).sort_values(), {}, r"\.loc\[future.index"),
        (lambda risk: 100 * risk, {"metric": "accuracy"}, "percentages"),
        (lambda _: LogisticRegression(), {}, "Check that it is fitted"),
        (np.array, {"low": 65, "high": 75}, "0.75, and not 75"),
        (np.array, {"low": 0.8}, "Swap them"),
        (np.array, {"high": 1.02}, "from 0 to 1"),
        (np.array, {"low": np.nan}, "finite"),
        (np.array, {"ship": "no"}, "True or False"),
        (np.array, {"metric": eh.mse}, "eh.roc_auc"),
    ],
)
def test_wrong_input_is_refused_and_uses_nothing_up(spoil, changes, remedy):
    risk = np.random.default_rng(0).random(2000)
    with pytest.raises(eh.InputError, match=remedy):
        eh.brief("lender").claim(spoil(risk), **CLAIM | changes)
    assert eh.brief("lender").claim(risk, **CLAIM | {"low": 0.4}).first


def test_only_the_first_claim_counts_even_after_a_restart():
    risk = risk_for("lender")
    first = eh.brief("lender").claim(risk, **CLAIM)
    tutor._progress_file.cache_clear()
    second = eh.brief("lender").claim(risk, **CLAIM | {"low": 0.6})
    assert not second.first
    assert "0.65 to 0.75" in second.summary()[0]
    assert "attempt=2" in second.summary()[0]
    assert not eh.brief("lender").claim(1 - risk, **CLAIM).first
    assert repr(eh.brief("lender").claim(risk, **CLAIM)) == repr(first)
    assert eh.brief("lender", attempt=2).claim(risk, **CLAIM).first


def test_a_fitted_model_scores_as_its_predictions_do():
    job = eh.brief("lender")
    X = job.past.drop(columns=job.target).select_dtypes("number")
    model = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression())
    risk = model.fit(X, job.past[job.target]).predict_proba(job.future[X.columns])[:, 1]
    expected = roc_auc_score(table_for("lender", 1).outcomes, risk)
    for given in model, risk.tolist(), pd.Series(risk, job.future.index):
        assert job.claim(given, **CLAIM).achieved == pytest.approx(expected)
    assert job.claim(risk, **CLAIM | {"metric": roc_auc_score}).first


@pytest.mark.parametrize(
    ("name", "off", "half_width", "causes"),
    [
        ("clinic", 0, 0.07, ()),
        ("clinic", 0.06, 0.05, ("luck",)),
        ("clinic", 0.04, 0.01, ("luck", "narrow")),
        ("clinic", -0.2, 0.05, ("unexplained",)),
        ("lender", 0, 0.25, ("wide",)),
        ("lender", -0.07, 0.04, ("cautious",)),
    ],
)
def test_a_sound_model_is_told_about_its_interval_alone(name, off, half_width, causes):
    told = claim_around(name, risk_for(name), off, half_width)
    assert told.causes == causes
    assert told.held == (abs(off) < half_width)


def test_a_late_column_is_named_even_if_the_claim_holds():
    told = claim_around("clinic", risk_for("clinic", "late"), 0, 0.07)
    assert told.causes == ("late",)
    assert repr(table_for("clinic", 1).key.late) in repr(told)


def test_broken_predictions_are_not_blamed_on_the_split():
    risk = risk_for("lender")
    assert eh.brief("lender").claim(1 - risk, **CLAIM).causes == ("reversed",)
    jumbled = np.random.default_rng(0).permutation(risk)
    assert eh.brief("lender").claim(jumbled, **CLAIM).causes == ("scrambled",)


def test_accuracy_on_rare_positives_is_called_out():
    told = eh.brief("clinic").claim(
        risk_for("clinic"), metric="accuracy", low=0.95, high=0.98, ship=True
    )
    assert told.held
    assert told.causes == ("accuracy",)


def test_where_no_model_helps_a_constant_and_no_shipping_is_right():
    constant, exact = np.full(2000, 0.3), {"low": 0.5, "high": 0.5}
    told = eh.brief("school").claim(constant, **CLAIM | exact | {"ship": False})
    assert (told.held, told.right_decision, told.causes) == (True, True, ())
    assert "no model could have helped" in repr(told)
    assert not eh.brief("school").claim(constant, **CLAIM).right_decision


@pytest.mark.parametrize("name", BRIEFS)
@pytest.mark.parametrize("metric", ["average_precision", "accuracy"])
def test_every_metric_gets_whole_feedback(name, metric):
    told = eh.brief(name).claim(risk_for(name), metric=metric, low=0.97, high=0.98, ship=True)
    assert told.causes
    assert not re.search(r"\bnan\b|[{}]", told._repr_html_())


@pytest.mark.parametrize(
    ("name", "model"),
    [("garage", "forest"), *((name, "line") for name in ("clinic", "lender", "school", "shop"))],
)
def test_the_feedback_names_the_cause_and_spares_the_careful(name, model):
    counts = outcomes(name, range(1, 4), [model])
    assert counts.pop(())["wrongly accused"] == 0
    caught = sum(each["overclaimed"] for each in counts.values())
    assert sum(each["of those, cause named"] for each in counts.values()) >= 0.7 * caught > 0
