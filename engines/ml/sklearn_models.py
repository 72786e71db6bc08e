"""scikit-learn models: those trained here, and those from a file."""

import sys
import unicodedata
import warnings
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
import sklearn
import skops.io
from probeyard_bridge import BadInput
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import InconsistentVersionWarning
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from table import Array, Table
from victim import Model


def forest(x: Array, y: Array, table: Table, seed: int, max_depth: int | None = None) -> Model:
    return fitted(RandomForestClassifier(max_depth=max_depth), x, y, table, seed)


def logistic_regression(x: Array, y: Array, table: Table, seed: int) -> Model:
    return fitted(make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)), x, y, table, seed)


def fitted(estimator: Any, x: Array, y: Array, table: Table, seed: int) -> Model:
    trained = untrained(estimator, seed).fit(x, y)
    return wrapped(
        trained, table, seed, labels=list(range(len(table.classes))), columns=list(range(x.shape[1])), by_name=False
    )


def untrained(estimator: Any, seed: int) -> Any:
    seeds = {name: seed for name in estimator.get_params() if name.endswith("random_state")}
    return clone(estimator).set_params(**seeds)


def wrapped(estimator: Any, table: Table, seed: int, labels: list[Any], columns: list[int], by_name: bool) -> Model:
    """`labels` are the estimator's own names for the table's classes, and `columns` the features that it takes."""
    places = [labels.index(label) for label in estimator.classes_]

    def features(x: Array) -> Any:
        if not by_name:
            return x[:, columns]
        # Whole numbers are integers, as pandas would have read them: a pipeline may select columns by type.
        return pd.DataFrame({table.features[at]: x[:, at].astype(int if table.whole[at] else float) for at in columns})

    def predict(x: Array) -> Array:
        probabilities = np.zeros((len(x), len(labels)))
        if hasattr(estimator, "predict_proba"):
            probabilities[:, places] = estimator.predict_proba(features(x))
        else:
            probabilities[:, places] = estimator.predict(features(x))[:, None] == estimator.classes_
        return probabilities

    def retrain(x: Array, y: Array) -> Model:
        trained = untrained(estimator, seed).fit(features(x), np.array(labels)[y])
        return wrapped(trained, table, seed, labels, columns, by_name)

    return Model(predict, retrain=retrain)


def from_file(path: Path, table: Table, seed: int, format: str, trusted: bool) -> Model:
    estimator = load(path, format, trusted)
    if not (isinstance(estimator, BaseEstimator) and is_classifier(estimator) and hasattr(estimator, "classes_")):
        raise BadInput(f"it holds a {type(estimator).__name__}, not a trained scikit-learn classifier.")

    names = [str(name) for name in getattr(estimator, "feature_names_in_", table.features)]
    if missing := [name for name in names if name not in table.features]:
        raise BadInput(f"the table lacks its feature {missing[0]!r}.")
    own = {class_key(label): label for label in estimator.classes_}
    if own.keys() != {class_key(label) for label in table.classes}:
        theirs = [str(label) for label in estimator.classes_]
        raise BadInput(f"its classes are {theirs}, and the table's are {table.classes}.")

    labels = [own[class_key(label)] for label in table.classes]
    columns = [table.features.index(name) for name in names]
    model = wrapped(estimator, table, seed, labels, columns, by_name=hasattr(estimator, "feature_names_in_"))
    if not Path(sklearn.__file__).is_relative_to(sys.prefix):
        model.notes = [f"The model runs under scikit-learn {sklearn.__version__}, which saved it."]
    return model


def load(path: Path, format: str, trusted: bool) -> Any:
    """scikit-learn.ts has chosen the version that the file names. Parts from another one could give wrong answers."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", InconsistentVersionWarning)
            return from_skops(path, trusted) if format == "skops" else joblib.load(path)
    except InconsistentVersionWarning as saved:
        raise BadInput(
            f"its {saved.estimator_name} was saved by scikit-learn {saved.original_sklearn_version}. Train and save "
            f"all of it with scikit-learn {saved.current_sklearn_version}, or serve it as an endpoint."
        ) from None
    except ModuleNotFoundError as missing:
        raise BadInput(f"it needs the package {missing.name!r}, which is not here. Serve it as an endpoint.") from None


def from_skops(path: Path, trusted: bool) -> Any:
    unvetted = skops.io.get_untrusted_types(file=path)
    if unvetted and not trusted:
        raise BadInput(
            f"skops cannot vouch for {', '.join(unvetted)}. "
            "If you trust the file, pass --allow-pickle (allow_pickle in the API)."
        )
    return skops.io.load(path, trusted=unvetted)


def class_key(label: object) -> float | str:
    """As `classKey` in domain/ml/table.ts."""
    text = unicodedata.normalize("NFC", str(label)).strip().lower()
    try:
        number = float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        return text
    return number if np.isfinite(number) else text
