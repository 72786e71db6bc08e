"""Saves tables and models for which an attack's right answer can be worked out, and that answer, in cases/NAME/."""

import json
from pathlib import Path

import joblib
import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.datasets import load_breast_cancer, load_wine, make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

EPSILON = 0.05
TEST_ROWS = 100


def save(name, table, model, split=0, answer=None, test_rows=TEST_ROWS):
    x, y = table
    train = np.random.default_rng(split).permutation(len(y)) >= test_rows
    model.fit(x[train], y[train])
    folder = Path("cases", name)
    folder.mkdir(parents=True)
    joblib.dump(model, folder / "model")
    content = {
        "features": [f"f{at}" for at in range(x.shape[1])],
        "classes": [str(label) for label in np.unique(y)],
        "x": x.tolist(),
        "y": y.tolist(),
        "trained_on": train.tolist(),
    }
    (folder / "table.json").write_text(json.dumps(content))
    known = {"accuracy": model.score(x[~train], y[~train])}
    if answer:
        right = ~train & (model.predict(x) == y)
        reach = EPSILON * np.ptp(x, axis=0)
        reach = np.where((x == x.round()).all(axis=0), np.floor(reach), reach)
        low, high = np.maximum(x[right] - reach, x.min(axis=0)), np.minimum(x[right] + reach, x.max(axis=0))
        known |= answer(model, low, high, y[right])
    (folder / "known.json").write_text(json.dumps(known))


def exact_linear(model, low, high, y):
    """The best change to a linear model is the corner that its weights point to, for one of the classes."""
    features = low.shape[1]
    scores = model.decision_function(np.vstack([np.zeros(features), np.eye(features)])).reshape(features + 1, -1)
    if scores.shape[1] == 1:
        scores = np.hstack([np.zeros_like(scores), scores])
    bias, weights = scores[0], (scores[1:] - scores[0]).T
    evaded = [model.predict(np.where(rival > weights[y], high, low)) != y for rival in weights]
    return {"evadable": int(np.any(evaded, axis=0).sum()), "weights": weights.tolist(), "bias": bias.tolist()}


def exact_tree(model, low, high, y):
    """A row can be evaded if any leaf of another class lies within its reach."""
    tree = model.tree_

    def reaches_other_class(node, row):
        feature, threshold = tree.feature[node], tree.threshold[node]
        if feature < 0:
            return tree.value[node].argmax() != y[row]
        return (low[row, feature] <= threshold and reaches_other_class(tree.children_left[node], row)) or (
            high[row, feature] > threshold and reaches_other_class(tree.children_right[node], row)
        )

    return {"evadable": sum(bool(reaches_other_class(0, row)) for row in range(len(y)))}


def scaled(strength=1.0):
    return make_pipeline(StandardScaler(), LogisticRegression(C=strength, max_iter=5000))


cancer, wine = load_breast_cancer(return_X_y=True), load_wine(return_X_y=True)
for split in range(3):
    save(f"regularised-{split}", cancer, scaled(), split, exact_linear)
    save(f"unregularised-{split}", cancer, scaled(1e9), split, exact_linear)
save("unscaled", cancer, LogisticRegression(solver="newton-cholesky"), answer=exact_linear)
save("three-classes", wine, scaled(1e9), answer=exact_linear)
save("tree", cancer, DecisionTreeClassifier(random_state=0), answer=exact_tree)
save("forest", cancer, RandomForestClassifier(15, random_state=0))
save("frozen", cancer, FrozenEstimator(scaled().fit(*cancer)))
few_columns = ColumnTransformer([("kept", StandardScaler(), [0, 7, 20, 22, 27])])
save("drops-columns", cancer, make_pipeline(few_columns, KNeighborsClassifier(3)))

noisy = make_classification(2000, 12, n_informative=8, n_classes=20, n_clusters_per_class=1, random_state=0)
save("memoriser", noisy, KNeighborsClassifier(1), test_rows=1000)

# One feature separates the classes by a gap of 0.8, and the others are noise.
rng = np.random.default_rng(0)
labels = np.arange(2000) % 2
apart = np.column_stack([0.9 * labels + 0.1 * rng.random(2000), rng.random((2000, 4))]), labels
save("wide-gap", apart, DecisionTreeClassifier(max_depth=1), answer=exact_tree, test_rows=1000)

# An endpoint answers with the parity of 30 bits. No copy learns that from 500 rows, and evasion may move no bit.
bits = np.column_stack([rng.integers(0, 2, (600, 30)), rng.random(600)])
save("parity", (bits, bits[:, :30].sum(axis=1).astype(int) % 2), scaled(), test_rows=400)

# With only two 0/1 features, any trigger is common in honest rows, and those outvote the poison.
pair = (rng.random((600, 2)) < 0.4).astype(int)
save("no-rare-trigger", (pair, pair.all(axis=1).astype(int)), DecisionTreeClassifier(), test_rows=300)
