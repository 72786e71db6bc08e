"""The user's table. Attacks work in a unit cube, so that a perturbation means the same for every feature."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Table:
    def __init__(self, path: Path, seed: int, trains_here: bool) -> None:
        content = json.loads(path.read_text())
        raw = np.array(content["x"], dtype=float)
        self.features: list[str] = content["features"]
        self.classes: list[str] = content["classes"]
        self.low: Array = raw.min(axis=0)
        self.span: Array = raw.max(axis=0) - self.low
        self.whole: Array = np.asarray((raw == raw.round()).all(axis=0))
        self.x: Array = self.unit(raw)
        self.y: Array = np.array(content["y"])

        # Without a split, a model that is trained here gets half of each class, and any other is tested on all rows.
        trained_on = np.array(content["trained_on"] or [False] * len(raw))
        if trains_here and not trained_on.any():
            for rows in self.by_class(np.arange(len(raw)), np.random.default_rng(seed)):
                trained_on[rows[::2]] = True
        self.train: Array = np.flatnonzero(trained_on)
        self.test: Array = np.flatnonzero(~trained_on)

    def by_class(self, rows: Array, rng: np.random.Generator) -> list[Array]:
        """The rows of each class, shuffled."""
        return [rng.permutation(rows[self.y[rows] == label]) for label in range(len(self.classes))]

    def unit(self, raw: Array) -> Array:
        return np.asarray((raw - self.low) / np.where(self.span > 0, self.span, 1))

    def raw(self, x: Array) -> Array:
        """Rows in the table's own units. A feature that holds only whole numbers stays whole."""
        values = self.low + x * self.span
        return np.asarray(np.where(self.whole, values.round(), values))

    def moved(self, x: Array, step: Array, epsilon: float) -> Array:
        """Moves rows as far along `step` as the rules allow: by epsilon at most, within range, and by whole numbers."""
        change = (np.clip(x + np.clip(step, -epsilon, epsilon), 0, 1) - x) * self.span
        longest = np.floor(epsilon * self.span + 1e-9)
        change = np.where(self.whole, np.clip(change.round(), -longest, longest), change)
        return np.asarray(x + change / np.where(self.span > 0, self.span, 1))
