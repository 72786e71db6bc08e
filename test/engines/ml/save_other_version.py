"""Trains models on a data frame of table.json, under the scikit-learn on the path, and notes their accuracy."""

import json
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import skops.io
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

table = json.loads(Path("table.json").read_text())
x = pd.DataFrame(table["x"], columns=table["features"]).iloc[:, ::-1]
labels, train = np.array(table["classes"])[table["y"]], np.array(table["trained_on"])

by_name = ColumnTransformer([("scaled", StandardScaler(), table["features"][:-1])])
models = {
    "by-name.skops": make_pipeline(by_name, LogisticRegression()),
    "forest.joblib": RandomForestClassifier(10, random_state=0),
}
accuracy = {name: model.fit(x[train], labels[train]).score(x[~train], labels[~train]) for name, model in models.items()}
skops.io.dump(models["by-name.skops"], "by-name.skops")
joblib.dump(models["forest.joblib"], "forest.joblib", compress=3)
Path("accuracy.json").write_text(json.dumps(accuracy))
