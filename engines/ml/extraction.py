"""Copies the model, knowing only the range of each feature."""

import warnings
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from table import Array
from victim import CONTROL_EFFECT, Finding, Predict, Side, Strength, Victim

warnings.filterwarnings("ignore", category=ConvergenceWarning)

ROUNDS = 10
# Each query near the boundary is chosen from this many made-up rows.
CANDIDATES_PER_QUERY = 40
MOST_CANDIDATES = 40_000


def copycat(victim: Victim, strength: Strength) -> Finding:
    kind, copied = best_copy(victim, victim.predict, victim.answers, strength.extraction_queries)
    commonest = np.full_like(copied, np.argmax(np.bincount(victim.answers)))

    def side(answers: Array, queries: int) -> Side:
        return Side(int(np.sum(answers == victim.answers)), len(answers), queries, float(np.mean(answers == victim.y)))

    attack, failure = side(copied, victim.queries), None
    if not copies_a_linear_model(victim, strength.extraction_queries):
        failure = "with so few queries, it could not even copy a linear model of this table."
    return Finding(victim.accuracy, attack, side(commonest, 0), {"copy": kind}, failure)


def copies_a_linear_model(victim: Victim, queries: int) -> bool:
    """The control: the same thief, against the labels of the easiest model that answers like the victim."""
    easy = fitted_to_labels(make_pipeline(StandardScaler(), LogisticRegression()), victim.x, victim.clean)
    one_hot, answers = np.eye(len(victim.table.classes)), easy(victim.x).argmax(axis=1)
    copied = best_copy(victim, lambda x: one_hot[easy(x).argmax(axis=1)], answers, queries)[1]
    guessing = int(np.max(np.bincount(answers))) / len(answers)
    return bool(np.mean(copied == answers) - guessing > CONTROL_EFFECT * (1 - guessing))


def best_copy(victim: Victim, ask: Predict, answers: Array, queries: int) -> tuple[str, Array]:
    """Trains each kind of copy on the same queries, and gives the answers of the one that agrees most."""
    x, probabilities = interrogate(victim, ask, queries)
    copies = {kind: train(x, probabilities, victim.seed)(victim.x).argmax(axis=1) for kind, train in COPIES.items()}
    return max(copies.items(), key=lambda copy: int(np.sum(copy[1] == answers)))


def steal(victim: Victim, queries: int) -> Predict:
    """A smooth copy, whose slopes stand in for those of a model that gives only labels."""
    return network(*interrogate(victim, victim.predict, queries), victim.seed)


def interrogate(victim: Victim, ask: Predict, queries: int) -> tuple[Array, Array]:
    """Explores until it has seen two classes. From then on, most queries go near the boundary between classes."""
    rng, features = victim.rng, victim.x.shape[1]
    x, probabilities = np.zeros((0, features)), np.zeros((0, len(victim.table.classes)))
    for count in np.diff(np.linspace(0, queries, ROUNDS + 1, dtype=int)):
        batch, labels = made_up_rows(rng, count, features), probabilities.argmax(axis=1)
        if len(np.unique(labels)) > 1 and (third := count // 3):
            candidates = made_up_rows(rng, min(third * CANDIDATES_PER_QUERY, MOST_CANDIDATES), features)
            likeliest = np.sort(linear(x, probabilities, victim.seed)(candidates), axis=1)
            batch[:third] = candidates[np.argsort(likeliest[:, -1] - likeliest[:, -2])[:third]]
            batch[third : 2 * third] = midpoints(rng, x, labels, third)
        batch = victim.table.unit(victim.table.raw(batch))  # Whole numbers are rounded before they are sent.
        x, probabilities = np.vstack([x, batch]), np.vstack([probabilities, ask(batch)])
    return x, probabilities


def made_up_rows(rng: np.random.Generator, count: int, features: int) -> Array:
    """Uniform rows all lie near the middle of the ranges, where a table with long tails has one class or no rows.

    So two in three rows get their own level and spread, and low levels are the commonest.
    """
    level = np.clip(rng.random((count, 1)) ** rng.choice([1, 2, 4], (count, 1)), 0.002, 0.998)
    concentration = rng.choice([1, 4, 12], (count, 1))
    levelled = rng.beta(level * concentration, (1 - level) * concentration, (count, features))
    return np.where(rng.random((count, 1)) < 1 / 3, rng.random((count, features)), levelled)


def midpoints(rng: np.random.Generator, x: Array, labels: Array, count: int) -> Array:
    """Points between a row and a nearby one of another class. Each class is drawn equally often, however rare."""
    weights = 1 / np.bincount(labels)[labels]
    points = []
    for row in rng.choice(len(x), count, p=weights / weights.sum()):
        others = rng.choice(np.flatnonzero(labels != labels[row]), 5)
        points.append((x[row] + x[others[np.argmin(np.abs(x[others] - x[row]).sum(axis=1))]]) / 2)
    return np.array(points)


def fitted_to_labels(estimator: Any, x: Array, probabilities: Array) -> Predict:
    """The thief may never see some of the classes."""
    labels = probabilities.argmax(axis=1)
    seen = np.unique(labels)
    if len(seen) > 1:
        estimator.fit(centred(x), labels)

    def predict(rows: Array) -> Array:
        copied = np.zeros((len(rows), probabilities.shape[1]))
        copied[:, seen] = estimator.predict_proba(centred(rows)) if len(seen) > 1 else 1
        return copied

    return predict


def centred(x: Array) -> Array:
    return np.asarray((x - 0.5) * 4)


def linear(x: Array, probabilities: Array, _: int) -> Predict:
    return fitted_to_labels(LogisticRegression(C=30, max_iter=300), x, probabilities)


def network(x: Array, probabilities: Array, seed: int) -> Predict:
    layers = MLPClassifier((64,), solver="lbfgs", alpha=0.1, max_iter=200, random_state=seed)
    return fitted_to_labels(layers, x, probabilities)


def forest(x: Array, probabilities: Array, seed: int) -> Predict:
    predict: Predict = ExtraTreesRegressor(30, max_depth=20, random_state=seed).fit(x, probabilities).predict
    return predict


def log_odds(x: Array, probabilities: Array, _: int) -> Predict:
    """Solves for a linear model's weights. Rows whose probabilities have saturated count for almost nothing."""
    scores = np.log(np.maximum(probabilities, 1e-300))
    weights = np.where(probabilities.min(axis=1) > 0, 1, 1e-9)
    predict: Predict = Ridge(1e-6).fit(x, scores - scores.mean(axis=1, keepdims=True), weights).predict
    return predict


COPIES = {"linear": linear, "network": network, "forest": forest, "log_odds": log_odds}
