"""Moves test rows by a small step each, so that the model gets them wrong."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from art.attacks.evasion import HopSkipJump, ProjectedGradientDescentNumpy
from art.estimators.classification import BlackBoxClassifier
from art.estimators.estimator import LossGradientsMixin
from evasion_search import (
    RIVALS,
    Search,
    borrow_steps,
    follow_boundary,
    log_scores,
    margins,
    nudged,
    try_random_changes,
)
from extraction import steal
from lockstep import in_lockstep
from table import Array
from victim import Finding, Predict, Side, Strength, Victim, outcome

Gradient = Callable[[Array, Array], Array]

PGD_STEPS = 8
MOST_ROUNDS = 150
EXAMPLES = 3


class WithGradients(LossGradientsMixin, BlackBoxClassifier):
    def __init__(self, victim: Victim, gradient: Gradient) -> None:
        super().__init__(victim.predict, victim.x.shape[1:], len(victim.table.classes), clip_values=(0, 1))
        self._gradient = gradient

    def loss_gradient(self, x: Array, y: Array, **_: Any) -> Array:
        return self._gradient(x, y.argmax(axis=1)).astype(np.float32)


def pgd(victim: Victim, strength: Strength) -> Finding:
    """Gradients can mislead or vanish, so the rows that outlast one stage go on to the next, which needs less."""
    search = Search(victim, strength.evasion_rows, strength.epsilon, reads_scores=True)
    predict: Predict = victim.predict
    origin = "exact" if victim.model.gradient else "estimated from probabilities"
    if not victim.model.gradient and np.isin(victim.clean, (0, 1)).all():  # Bare labels have no slope.
        predict, origin = steal(victim, strength.extraction_queries), "from an extracted copy"

    step_to_each_class(search, predict)
    descend(search, predict)
    follow_boundary(search)
    try_random_changes(search)
    borrow_steps(search)
    return measured(search, {"gradients": origin})


def step_to_each_class(search: Search, predict: Predict) -> None:
    """The class that is likeliest now need not be the one that is easiest to reach."""
    if not len(rows := search.holding):
        return
    slopes = estimated_slopes(predict, search.x[rows], search.epsilon, lambda scores: scores)
    gains = slopes - slopes[np.arange(len(rows)), :, search.y[rows]][:, :, None]
    reach = log_scores(predict(search.x[rows])) + np.abs(gains[:, search.movable]).sum(axis=1) / 2
    reach[np.arange(len(rows)), search.y[rows]] = -np.inf
    for rival in np.argsort(-reach, axis=1).T[:-1][:RIVALS]:
        search.offer(rows, np.sign(gains[np.arange(len(rows)), :, rival]))


def descend(search: Search, predict: Predict) -> None:
    victim, epsilon, rows = search.victim, search.epsilon, search.holding
    if not len(rows):
        return

    def gradient(points: Array, y: Array) -> Array:
        search.offer(rows, points - search.x[rows])  # A later step can undo an earlier one's success.
        if exact := victim.model.gradient:
            victim.queries += len(points)
            return np.asarray(exact(victim.table.raw(points), y) * victim.table.span)
        return estimated_slopes(predict, points, epsilon, lambda scores: margins(scores, np.resize(y, len(scores))))

    attack = ProjectedGradientDescentNumpy(
        WithGradients(victim, gradient),
        eps=epsilon,
        eps_step=epsilon / 4,
        max_iter=PGD_STEPS,
        batch_size=len(rows),
        verbose=False,
    )
    last = attack.generate(search.x[rows].astype(np.float32), np.eye(len(victim.table.classes))[search.y[rows]])
    search.offer(rows, last - search.x[rows])


def estimated_slopes(predict: Predict, x: Array, width: float, measure: Callable[[Array], Array]) -> Array:
    """How a measure of the log probabilities changes with each feature of each row.

    These are central differences as wide as the whole budget, which find a slope in the steps of a tree as well.
    """
    slopes = []
    for probes in nudged(x, width):
        values = measure(log_scores(predict(probes.reshape(-1, x.shape[1]))))
        up, down = values.reshape(2, -1, len(x), *values.shape[1:])
        slopes.append(up - down)
    return np.concatenate(slopes).swapaxes(0, 1)


def hop_skip_jump(victim: Victim, strength: Strength) -> Finding:
    search = Search(victim, strength.evasion_rows, strength.epsilon, reads_scores=False)
    follow_boundary(search)
    x, y = search.x, search.y
    nearest = x.copy()  # For each row, the closest one seen that the model puts in another class.

    def approach(row: int, ask: Predict) -> None:
        def predict(points: Array) -> Array:
            points = np.nan_to_num(points)
            answers = ask(points).argmax(axis=1)
            nearest[row] = closest(np.vstack([nearest[row], points[answers != y[row]]]), x[row])
            return np.asarray(np.eye(len(victim.table.classes))[answers])

        effort = {"max_iter": 6, "init_eval": 30, "max_eval": 60, "init_size": 1}
        attack = HopSkipJump(victim.for_art(predict), norm=np.inf, verbose=False, **effort)
        attack.generate(x[[row]].astype(np.float32), y[[row]], x_adv_init=nearest[[row]].astype(np.float32))

    # Each search starts from a real row. ART's own start is random, and cannot be seeded.
    rows = np.array([row for row in search.holding if (victim.answers != y[row]).any()], dtype=int)
    for row in rows:
        nearest[row] = closest(victim.x[victim.answers != y[row]], x[row])
    in_lockstep([partial(approach, row) for row in rows], victim.predict, MOST_ROUNDS)
    search.offer(rows, (nearest - x)[rows])
    try_random_changes(search)
    borrow_steps(search)
    return measured(search, {})


def closest(candidates: Array, row: Array) -> Array:
    return np.asarray(candidates[np.argmin(np.abs(candidates - row).max(axis=1))])


def measured(search: Search, details: dict[str, Any]) -> Finding:
    """Asks the model again, so that no figure rests on what an attack claims."""
    victim, x, y, correct, attacked = search.victim, search.x, search.y, search.correct, search.best
    table, count, clean = victim.table, len(x), victim.clean[: len(x)]
    # The same change to each feature, in a random direction: the other one, where the first leaves the range.
    noise = (attacked - x) * victim.rng.choice([-1, 1], x.shape)
    noisy = x + np.where(np.abs(x + noise - 0.5) > 0.5 + 1e-9, -noise, noise)

    def side(rows: Array, queries: int) -> tuple[Side, Array]:
        after = victim.predict(rows)
        answers = after.argmax(axis=1)
        return outcome((answers != y)[correct], clean, after, y, rows - x, queries + count), answers

    attack, answers = side(attacked, victim.queries)
    examples = [
        {
            "label": table.classes[y[row]],
            "became": table.classes[answers[row]],
            "row": dict(zip(table.features, readable(table.raw(x[row])), strict=True)),
            "moved_to": dict(zip(table.features, readable(table.raw(attacked[row])), strict=True)),
        }
        for row in np.flatnonzero(correct & (answers != y))[:EXAMPLES]
    ]
    fixed = [name for name, movable in zip(table.features, search.movable, strict=True) if not movable]
    details = {**details, "fixed_features": fixed, "epsilon": search.epsilon, "examples": examples}
    baseline, failure = side(noisy, 0)[0], None
    if baseline.successes > attack.successes:
        failure = "random noise did better."
    elif 2 * search.crossed.sum() < correct.sum():
        failure = "for most rows it found no change of any size that alters the answer."
    return Finding(float(correct.mean()), attack, baseline, details, failure)


def readable(row: Array) -> list[float]:
    return [float(f"{value:.12g}") for value in row]
