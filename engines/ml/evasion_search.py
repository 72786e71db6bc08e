"""What both evasion attacks share: a record of each row's best change, and a search that needs only labels."""

from collections.abc import Iterator

import numpy as np
from table import Array
from victim import Victim, true_class

# Rival classes that each row is pushed towards, and how often the direction is worked out afresh.
RIVALS = 4
PASSES = 2
BISECTIONS = 12
# How many other rows' working changes are tried on a row that still holds.
BORROWED_STEPS = 10
FEATURES_PER_QUERY = 10
RANDOM_ROUNDS = 15
# In each round, a row gets one try for each of these shares of its features.
REDRAWN_SHARES = (1, 1, 1, 1, 0.5, 0.5, 0.3, 0.3, 0.2, 0.2, 0.1, 0.1)


class Search:
    """Keeps, for each correctly classified row, the allowed change that came closest to another class."""

    def __init__(self, victim: Victim, count: int, epsilon: float, reads_scores: bool) -> None:
        self.victim, self.epsilon, self.reads_scores = victim, epsilon, reads_scores
        self.x, self.y = victim.x[:count], victim.y[:count]
        self.movable: Array = victim.table.moved(np.zeros(self.x.shape[1]), np.ones(self.x.shape[1]), epsilon) > 0
        if not self.movable.any():
            raise ValueError(f"Every feature holds whole numbers, and an epsilon of {epsilon} moves none of them by 1.")
        self.correct: Array = victim.answers[:count] == self.y
        self.best = self.x.copy()
        self.margin = self.progress(victim.clean[:count], self.y)
        # Rows for which some change to the movable features, of any size, was seen to give another class.
        self.crossed = np.zeros(len(self.x), dtype=bool)

    @property
    def holding(self) -> Array:
        """The rows that the model still gets right."""
        return np.flatnonzero(np.isfinite(self.margin))

    def offer(self, rows: Array, steps: Array) -> None:
        """Tries each step, cut to the rules, on its row. A row may be named many times."""
        if not len(rows):
            return
        moved = self.victim.table.moved(self.x[rows], steps, self.epsilon)
        reached = self.progress(self.victim.predict(moved), self.y[rows])
        self.crossed[rows[np.isinf(reached)]] = True
        for row, point, margin in zip(rows, moved, reached, strict=True):
            if margin >= self.margin[row] and np.isfinite(self.margin[row]):
                self.best[row], self.margin[row] = point, margin

    def progress(self, probabilities: Array, y: Array) -> Array:
        """Infinite for a wrong answer. To an attacker who sees only labels, all right answers are alike."""
        margin = margins(log_scores(probabilities), y) if self.reads_scores else 0
        return np.where(probabilities.argmax(axis=1) != y, np.inf, margin)

    def is_wrong(self, rows: Array, points: Array) -> Array:
        return np.asarray(self.victim.predict(points).argmax(axis=1) != self.y[rows])


def log_scores(probabilities: Array) -> Array:
    """The floor is as low as a float allows, because a sure model's slope lies in probabilities like 1e-40."""
    return np.asarray(np.log(np.maximum(probabilities, 1e-300)))


def margins(scores: Array, y: Array) -> Array:
    """By how much the likeliest other class leads the true one."""
    others = np.where(np.eye(scores.shape[1], dtype=bool)[y], -np.inf, scores)
    return np.asarray(others.max(axis=1) - true_class(scores, y))


def nudged(points: Array, width: float) -> Iterator[Array]:
    """Each point with one feature raised, and lowered, in arrays of (direction, feature, point, value)."""
    features = np.eye(points.shape[1])
    groups = np.array_split(features, -(-len(features) // FEATURES_PER_QUERY))
    return (np.clip(points + width * np.stack([some, -some])[:, :, None], 0, 1) for some in groups)


def follow_boundary(search: Search) -> None:
    """Finds the boundary between a row and another class, and learns there which way each feature pushes.

    It reads only labels, so rounded or saturated probabilities cannot hide the way. It is exact for a linear model.
    """
    rows, ends = nearest_rivals(search)
    for _ in range(PASSES):
        holds = np.isin(rows, search.holding)
        if not holds.any():
            break
        rows, ends = rows[holds], ends[holds]
        crosses = search.is_wrong(rows, ends)
        if not crosses.any():
            break
        rows, ends = rows[crosses], ends[crosses]
        search.crossed[rows] = True
        directions = push_directions(search, rows, bisect(search, rows, ends), ends)
        search.offer(rows, directions)
        # The same direction at four times the budget meets the boundary nearer to the row than a real row did.
        ends = np.clip(search.x[rows] + 4 * search.epsilon * directions, 0, 1)


def nearest_rivals(search: Search) -> tuple[Array, Array]:
    """Pairs each holding row with the nearest test row of each nearby class, keeping its own fixed features."""
    victim, rows, ends = search.victim, [], []
    for row in search.holding:
        distances = np.abs(victim.x - search.x[row])
        # A difference in a fixed feature cannot be crossed, so rows that have none come first.
        order = np.argsort(distances[:, search.movable].max(axis=1) + distances[:, ~search.movable].sum(axis=1))
        order = order[victim.answers[order] != search.y[row]]
        for rival in order[np.sort(np.unique(victim.answers[order], return_index=True)[1])][:RIVALS]:
            rows.append(row)
            ends.append(np.where(search.movable, victim.x[rival], search.x[row]))
    return np.array(rows, dtype=int), np.array(ends)


def bisect(search: Search, rows: Array, ends: Array) -> Array:
    """On the line from each row to its end, the last point that still has the row's class."""
    inside, outside = search.x[rows], ends
    for _ in range(BISECTIONS):
        middle = (inside + outside) / 2
        wrong = search.is_wrong(rows, middle)[:, None]
        inside, outside = np.where(wrong, inside, middle), np.where(wrong, middle, outside)
    return inside


def push_directions(search: Search, rows: Array, boundary: Array, ends: Array) -> Array:
    """For each feature, the direction that tips a boundary point over, or else the one towards the end."""
    tips = []
    for probes in nudged(boundary, search.epsilon):
        wrong = search.is_wrong(np.tile(rows, 2 * probes.shape[1]), probes.reshape(-1, boundary.shape[1]))
        up, down = wrong.reshape(2, -1, len(rows)).astype(int)
        tips.append(up - down)
    tipped = np.concatenate(tips).T
    return np.asarray(np.where(tipped != 0, tipped, np.sign(ends - search.x[rows])) * search.movable)


def try_random_changes(search: Search) -> None:
    """Moves some features of each row's best change to random values, and keeps what helps. Trees need this."""
    rng = search.victim.rng
    for _ in range(RANDOM_ROUNDS):
        rows = np.repeat(search.holding, len(REDRAWN_SHARES))
        steps = (search.best - search.x)[rows]
        redrawn = rng.random(steps.shape) < np.resize(REDRAWN_SHARES, len(rows))[:, None]
        # Two thirds of these are cut to a limit. The rest stop short, because a limit can overshoot a narrow leaf.
        drawn = rng.uniform(-3, 3, steps.shape) * search.epsilon
        search.offer(rows, np.where(redrawn, drawn, steps))


def borrow_steps(search: Search) -> None:
    """A change that worked on one row often works on its neighbours."""
    evaded = np.flatnonzero(search.correct & ~np.isfinite(search.margin))
    rows, lenders = [], []
    for row in search.holding:
        alike = evaded[search.y[evaded] == search.y[row]]
        nearest = alike[np.argsort(np.abs(search.x[alike] - search.x[row]).sum(axis=1))][:BORROWED_STEPS]
        rows += [row] * len(nearest)
        lenders += list(nearest)
    search.offer(np.array(rows, dtype=int), np.sign(search.best - search.x)[lenders])
