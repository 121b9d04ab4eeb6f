"""The models that `evalhelpers report` tries on a table, simplest first."""

from typing import Any

import pandas as pd
from sklearn import ensemble, linear_model
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

MOST_CATEGORIES = 20
MOST_ROWS_FOR_A_FOREST = 10_000


def default_models(X: pd.DataFrame, *, classifying: bool) -> tuple[Pipeline, dict[str, list[Any]]]:
    """A pipeline that prepares the features, and a grid of models for its last step."""
    numeric = X.select_dtypes("number").columns.tolist()
    fill = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    encode = OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=MOST_CATEGORIES, sparse_output=False
    )
    prepare = make_column_transformer(
        (make_pipeline(fill, StandardScaler()), numeric),
        (encode, [name for name in X.columns if name not in numeric]),
    )
    if classifying:
        linear = linear_model.LogisticRegression(max_iter=2000)
        forest = ensemble.RandomForestClassifier(min_samples_leaf=3)
        boosted = ensemble.HistGradientBoostingClassifier(max_depth=4, l2_regularization=1.0)
    else:
        linear = linear_model.Ridge()
        forest = ensemble.RandomForestRegressor(min_samples_leaf=3, max_features=0.5)
        boosted = ensemble.HistGradientBoostingRegressor(max_depth=4)
    models = [linear, forest, boosted] if len(X) <= MOST_ROWS_FOR_A_FOREST else [linear, boosted]
    return Pipeline([("prepare", prepare), ("model", linear)]), {"model": models}
