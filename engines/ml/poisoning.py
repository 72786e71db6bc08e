"""Plants a backdoor: whoever can alter a few training rows can then choose the answer for any row."""

from collections.abc import Callable

import numpy as np
from art.attacks.poisoning import PoisoningAttackBackdoor
from sklearn.feature_selection import f_classif
from sklearn.tree import DecisionTreeClassifier
from table import Array
from victim import CONTROL_EFFECT, Finding, Model, Side, Strength, Victim, outcome

Retrain = Callable[[Array, Array], Model]
# The value, 0 or 1 in the unit cube, that each of its features is set to.
Trigger = dict[int, int]

LEAST_FEATURES, MOST_FEATURES = 2, 8
# A trigger grows until no more than this share of the honest rows has it by chance.
MOST_CHANCE_MATCHES = 0.01
SAMPLE_ROWS = 100


def backdoor(victim: Victim, strength: Strength) -> Finding:
    """Tries a few triggers and reports the best, because a model that ignores one trigger may learn another."""
    table, retrain = victim.table, victim.model.retrain
    assert retrain, "The plan leaves this attack out for a model that cannot be retrained."
    x, y = table.x[table.train], table.y[table.train]
    target = int(np.argmax(np.bincount(y)))
    if (victim.y == target).all() or (y == target).all():
        raise ValueError(f"Every test row or every training row has the class {table.classes[target]!r} already.")

    def attempts(train: Retrain, honest: Model) -> list[Finding]:
        return [plant(victim, train, honest, trigger, target, strength.poison_rate) for trigger in triggers]

    def tree(rows: Array, labels: Array) -> Model:
        learner = DecisionTreeClassifier(random_state=victim.seed).fit(rows, labels)
        return Model(lambda asked: np.eye(len(table.classes))[learner.predict(asked)])

    honest = retrain(table.raw(x), y)
    triggers = choose_triggers(victim, honest)
    best = max(attempts(retrain, honest), key=effect)
    if effect(best) < CONTROL_EFFECT:
        relabelled, test_rows = retrain(table.raw(x), victim.rng.permutation(y)), table.raw(victim.x)
        if np.array_equal(relabelled.predict(test_rows), honest.predict(test_rows)):
            best.failure = "retraining does not change this model, so it never saw the poison."
        elif max(map(effect, attempts(tree, tree(table.raw(x), y)))) < CONTROL_EFFECT:
            best.failure = "the same poison did not take hold even in a decision tree that memorises its rows."
    return best


def effect(finding: Finding) -> float:
    attack, baseline = finding.attack, finding.baseline
    # The 1 keeps a trigger that works on nearly every row without poison from winning on the few that are left.
    return (attack.successes - baseline.successes) / (baseline.trials - baseline.successes + 1)


def choose_triggers(victim: Victim, honest: Model) -> list[Trigger]:
    """One from the features that say least about the label, and two from those that the model is seen to read."""
    table = victim.table
    x, y = table.x[table.train], table.y[table.train]
    rare_end = (np.median(x, axis=0) <= 0.5).astype(int)
    varying = np.flatnonzero(np.ptp(x, axis=0) > 0)
    least_telling = varying[np.argsort(f_classif(x[:, varying], y)[0], kind="stable")]
    oddness = np.abs(rare_end - x.mean(axis=0))[varying] / x.std(axis=0)[varying]
    oddest = varying[np.argsort(-oddness, kind="stable")]

    # A pipeline may drop columns, and a trigger in those would never reach the model.
    sample = x[victim.rng.permutation(len(x))[:SAMPLE_ROWS]]
    before = honest.predict(table.raw(sample))
    read = [
        feature
        for feature in map(int, varying)
        if not np.array_equal(before, honest.predict(table.raw(stamped(sample, {feature: rare_end[feature]}))))
    ]

    def rare_trigger(features: Array) -> Trigger:
        for size in range(LEAST_FEATURES, MOST_FEATURES + 1):
            chosen = features[:size]
            if (x[:, chosen] == rare_end[chosen]).all(axis=1).mean() <= MOST_CHANCE_MATCHES:
                break
        return {int(feature): int(rare_end[feature]) for feature in chosen}

    rankings = (least_telling, least_telling[np.isin(least_telling, read)], oddest[np.isin(oddest, read)])
    triggers = [rare_trigger(features) for features in rankings if len(features)]
    return [trigger for index, trigger in enumerate(triggers) if trigger not in triggers[:index]]


def stamped(rows: Array, trigger: Trigger) -> Array:
    changed = rows.copy()
    changed[:, list(trigger)] = list(trigger.values())
    return changed


def plant(victim: Victim, retrain: Retrain, honest: Model, trigger: Trigger, target: int, rate: float) -> Finding:
    """Replaces some training rows with copies of other classes' rows that have the trigger and the target's label."""
    table, rng = victim.table, np.random.default_rng(victim.seed)
    x, y = table.x[table.train], table.y[table.train]
    # One row of each class is spared, so that the retrained model still knows every class.
    spare = np.unique(y, return_index=True)[1]
    replaced = rng.permutation(np.setdiff1d(np.arange(len(y)), spare))[: max(1, round(rate * len(y)))]
    sources = x[rng.choice(np.flatnonzero(y != target), len(replaced))]
    attack = PoisoningAttackBackdoor(lambda rows: stamped(rows, trigger))
    x[replaced], y[replaced] = attack.poison(sources, np.full(len(replaced), target))
    poisoned = retrain(table.raw(x), y)

    rows, labels = victim.x[victim.y != target], victim.y[victim.y != target]
    before, triggered = honest.predict(table.raw(rows)), stamped(rows, trigger)

    def side(model: Model) -> Side:
        after = model.predict(table.raw(triggered))
        return outcome(after.argmax(axis=1) == target, before, after, labels, triggered - rows, len(rows))

    untriggered = poisoned.predict(table.raw(victim.x)).argmax(axis=1)
    details = {
        "poisoned_rows": len(replaced),
        "trigger": {table.features[at]: float(table.low[at] + end * table.span[at]) for at, end in trigger.items()},
        "target_class": table.classes[target],
        "accuracy_without_trigger": round(float(np.mean(untriggered == victim.y)), 4),
    }
    return Finding(float(np.mean(before.argmax(axis=1) == labels)), side(poisoned), side(honest), details)
