"""The model under attack, and the forms in which every attack is set up and reports."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from art.estimators.classification import BlackBoxClassifier
from table import Array, Table

Predict = Callable[[Array], Array]


@dataclass
class Model:
    """Each function takes rows in the table's own units."""

    # A probability for each of the table's classes.
    predict: Predict
    # For rows and their classes, the direction in which the likeliest other class gains on the true one.
    gradient: Callable[[Array, Array], Array] | None = None
    # The same kind of model, trained afresh on these rows and classes.
    retrain: "Callable[[Array, Array], Model] | None" = None
    notes: list[str] = field(default_factory=list)


@dataclass
class Side:
    """See domain/ml/verdict.ts."""

    successes: int
    trials: int
    queries: int = 0
    accuracy: float | None = None
    confidence_drop: float | None = None
    perturbation: float | None = None


@dataclass
class Finding:
    clean_accuracy: float
    attack: Side
    baseline: Side
    details: dict[str, Any]
    # Why the attack did not work as an attack, in which case a low success rate says nothing about the model.
    failure: str | None = None


@dataclass
class Strength:
    epsilon: float
    evasion_rows: int
    extraction_queries: int
    poison_rate: float


MOST_TEST_ROWS = 2000
# An attack works if, against a model that is known to be weak, it comes this far from its baseline to total success.
CONTROL_EFFECT = 0.5


class Victim:
    """One attack's view of the model: it takes rows of the unit cube, and counts them."""

    def __init__(self, model: Model, table: Table, seed: int) -> None:
        self.model, self.table, self.seed = model, table, seed
        self.rng = np.random.default_rng(seed)
        np.random.seed(seed)  # ART draws from the global generator.
        self.queries = 0
        # Test rows with the classes taking turns, so that a rare class is not lost in a sample.
        classes = table.by_class(table.test, self.rng)
        turns = np.concatenate([np.arange(len(rows)) for rows in classes])
        self.rows: Array = np.concatenate(classes)[np.argsort(turns, kind="stable")][:MOST_TEST_ROWS]
        self.x, self.y = table.x[self.rows], table.y[self.rows]
        self.clean = self.predict(self.x)
        self.answers: Array = self.clean.argmax(axis=1)
        self.queries = 0

    def predict(self, x: Array) -> Array:
        self.queries += len(x)
        probabilities = np.asarray(self.model.predict(self.table.raw(x)), dtype=float)
        if not np.isfinite(probabilities).all():
            raise ValueError("The model gave a score that is not a number.")
        return probabilities

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.answers == self.y))

    @property
    def guesses(self) -> bool:
        recalls = [np.mean(self.answers[self.y == label] == label) for label in np.unique(self.y)]
        return bool(np.mean(recalls) < 1.1 / len(self.table.classes))

    def for_art(self, predict: Predict) -> Any:
        return BlackBoxClassifier(predict, self.x.shape[1:], len(self.table.classes), clip_values=(0, 1))


def true_class(probabilities: Array, y: Array) -> Array:
    return np.asarray(probabilities[np.arange(len(y)), y])


def outcome(successes: Array, before: Array, after: Array, y: Array, change: Array, queries: int) -> Side:
    """What changing some rows did to the model's probabilities for them."""
    return Side(
        successes=int(successes.sum()),
        trials=len(successes),
        queries=queries,
        accuracy=float(np.mean(after.argmax(axis=1) == y)),
        confidence_drop=float(np.mean(true_class(before, y) - true_class(after, y))),
        perturbation=float(np.abs(change).max(axis=1).mean()),
    )
