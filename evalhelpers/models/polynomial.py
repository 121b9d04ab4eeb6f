"""Polynomial regression and its logistic twin, as scikit-learn estimators."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import validate_data

from evalhelpers.errors import InputError
from evalhelpers.inputs.labels import labels
from evalhelpers.inputs.options import positive_number, real_number, whole_number
from evalhelpers.inputs.row_hashes import row_hashes
from evalhelpers.inputs.tables import Table, number_table
from evalhelpers.inputs.vectors import Array, Floats, numbers, same_rows
from evalhelpers.models.newton import logistic_weights
from evalhelpers.models.orthogonal import better_fit
from evalhelpers.models.terms import Terms

MOST_DEGREE = 100


class _Polynomial(BaseEstimator):  # type: ignore[misc]
    degree: int

    def _features(self, X: Table, *, fitting: bool) -> Floats:
        if not fitting and not hasattr(self, "coef_"):
            raise NotFittedError(f"{self!r} has not been fitted. Call fit first.")
        features = number_table(X)
        if not hasattr(X, "columns"):  # There are no names to compare, and comparing is slow.
            if fitting:
                self.__dict__.pop("feature_names_in_", None)
                self.n_features_in_ = features.shape[1]
            if features.shape[1] == self.n_features_in_:
                return features
        try:
            named = X if hasattr(X, "columns") else features
            validate_data(self, named, reset=fitting, skip_check_array=True)
        except (TypeError, ValueError) as error:
            raise InputError(f"The columns of X do not suit this model. {error}") from None
        return features

    def _fit_terms(
        self, X: Table, y: object, rows: int, *, least_degree: int
    ) -> tuple[Floats, Floats]:
        """The features, and their terms."""
        degree = whole_number(self.degree, "degree", least=least_degree, most=MOST_DEGREE)
        features = self._features(X, fitting=True)
        same_rows(X=(X, len(features)), y=(y, rows))
        self.row_hashes_ = row_hashes(features)  # So that a test set can tell if it was seen.
        self.terms_ = Terms(features, degree)
        return features, self.terms_.fit(features)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class PolynomialRegression(RegressorMixin, _Polynomial):  # type: ignore[misc]
    """See `polynomial_regression`."""

    def __init__(self, degree: int = 1, lam: float = 0.0) -> None:
        self.degree = degree
        self.lam = lam

    def fit(self, X: Table, y: ArrayLike) -> Self:
        lam, target = real_number(self.lam, "lam"), numbers(y, "y")
        features, terms = self._fit_terms(X, y, len(target), least_degree=0)
        self.intercept_ = float(target.mean())
        centred = target - self.intercept_
        left, sizes, right = np.linalg.svd(terms, full_matrices=False)
        strongest = sizes.max(initial=0)
        # Directions this faint are rounding noise, from terms that repeat one another.
        kept = sizes > 1e-14 * strongest
        self.coef_ = (centred @ left[:, kept] * sizes[kept] / (sizes[kept] ** 2 + lam)) @ right[
            kept
        ]
        self._exact = None
        if lam == 0 and np.any(sizes < 1e-9 * strongest):
            self._exact = better_fit(self.terms_, features, centred, terms @ self.coef_)
        return self

    def predict(self, X: Table) -> Floats:
        features = self._features(X, fitting=False)
        centred = self._exact(features) if self._exact else self.terms_(features) @ self.coef_
        return centred + self.intercept_


class PolynomialClassifier(ClassifierMixin, _Polynomial):  # type: ignore[misc]
    """See `polynomial_classifier`."""

    def __init__(self, degree: int = 1, lam: float = 0.001) -> None:
        self.degree = degree
        self.lam = lam

    def fit(self, X: Table, y: ArrayLike) -> Self:
        # Without a penalty, classes that can be separated send the weights to infinity.
        lam, target = positive_number(self.lam, "lam"), labels(y, "y")
        _, terms = self._fit_terms(X, y, len(target.codes), least_degree=1)
        if len(target.classes) < 2:
            raise InputError(
                f"y holds only one class, {target.classes[0]!r}, so there is nothing to tell "
                "apart. Include rows of another class."
            )
        self.classes_ = np.array(target.classes)
        if len(target.classes) == 2:
            weights = logistic_weights(terms, target.matching(target.classes[1]), lam)
        else:
            each = [logistic_weights(terms, target.matching(one), lam) for one in target.classes]
            weights = np.column_stack(each)
        self.intercept_, self.coef_ = weights[0], weights[1:].T
        return self

    def decision_function(self, X: Table) -> Floats:
        """The logits: for two classes, log(p / (1 − p)) of the second in `classes_`."""
        features = self._features(X, fitting=False)
        logits: Floats = self.terms_(features) @ self.coef_.T + self.intercept_
        return logits

    def predict_proba(self, X: Table) -> Floats:
        """One column of probabilities for each of `classes_`."""
        logits = self.decision_function(X)
        if logits.ndim == 1:
            return np.column_stack([special.expit(-logits), special.expit(logits)])
        return np.asarray(special.softmax(special.log_expit(logits), axis=1))

    def predict(self, X: Table) -> Array:
        logits = self.decision_function(X)
        return self.classes_.take(logits >= 0 if logits.ndim == 1 else logits.argmax(axis=1))


def polynomial_regression(degree: int = 1, *, lam: float = 0.0) -> PolynomialRegression:
    """A polynomial that minimises (1/2m) Σ (f(x) − y)² + (λ/2m) Σ w².

    The weights w, in `.coef_`, are those of the scaled terms. b, in `.intercept_`, is free.

    >>> import evalhelpers as eh
    >>> parabola = eh.polynomial_regression(degree=2).fit([[0], [1], [2]], [0, 1, 4])
    >>> parabola.predict([[3]]).round(6)
    array([9.])
    """
    return PolynomialRegression(degree, lam)


def polynomial_classifier(degree: int = 1, *, lam: float = 0.001) -> PolynomialClassifier:
    """Logistic regression on polynomial terms: minimises mean logistic loss + (λ/2m) Σ w².

    With more than two classes, each is fitted against the rest.

    >>> import evalhelpers as eh
    >>> band = eh.polynomial_classifier(degree=2).fit([[-2], [0], [2]], ["out", "in", "out"])
    >>> band.predict([[0.1], [5]]).tolist()
    ['in', 'out']
    """
    return PolynomialClassifier(degree, lam)
