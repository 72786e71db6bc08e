"""Tells training rows from test rows by how sure the model is of them."""

import numpy as np
from art.attacks.inference.membership_inference import MembershipInferenceBlackBox
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from table import Array
from victim import Finding, Side, Strength, Victim, true_class

LEAST_PAIRS = 10


def confidence_attack(victim: Victim, _: Strength) -> Finding:
    """The attacker learns on half of the rows and is scored on the other half, and then the other way round."""
    table = victim.table
    # As many members as others in each class, so that the label alone tells nothing.
    pairs = [
        (member, other)
        for label, members in enumerate(table.by_class(table.train, victim.rng))
        for member, other in zip(members, np.flatnonzero(victim.y == label), strict=False)
    ]
    if len(pairs) < LEAST_PAIRS:
        raise ValueError(f"Fewer than {LEAST_PAIRS} training rows have a test row of the same class to compare with.")
    members, others = np.array(pairs).T
    y, answers = table.y[members], victim.predict(table.x[members])
    inside, outside = clues(answers, y), clues(victim.clean[others], y)

    scores = np.zeros((2, len(y)))
    even = np.arange(len(y)) % 2 == 0
    for known in (even, ~even):
        # ART adds a column for each class. With many classes, splits that see few columns would miss the clues.
        learner = RandomForestClassifier(
            30, max_depth=3, min_samples_leaf=5, max_features=0.5, random_state=victim.seed
        )
        attack = MembershipInferenceBlackBox(victim.for_art(victim.predict), attack_model_type="rf", scaler_type=None)
        attack.attack_model = learner
        attack.fit(pred=inside[known], y=y[known], test_pred=outside[known], test_y=y[known])
        for score, seen in zip(scores, (inside, outside), strict=True):
            score[~known] = attack.infer(None, y[~known], pred=seen[~known], probabilities=True).ravel()

    is_member = np.repeat([True, False], len(y))
    # On few rows, the learner can do worse than the plain rule that a row which the model gets right is a member.
    is_right = np.concatenate([answers.argmax(axis=1) == y, victim.answers[others] == y])
    told = max(int(np.sum(guess == is_member)) for guess in (scores.ravel() > 0.5, is_right))
    details = {
        "auc": round(float(roc_auc_score(is_member, scores.ravel())), 4),
        "training_accuracy": round(float(np.mean(answers.argmax(axis=1) == y)), 4),
    }
    return Finding(victim.accuracy, Side(told, 2 * len(y), 2 * len(y)), Side(len(y), 2 * len(y)), details)


def clues(probabilities: Array, y: Array) -> Array:
    """The log odds of the true class and of the likeliest. ART's float32 would lose a probability's last digits."""
    chosen = np.column_stack([true_class(probabilities, y), probabilities.max(axis=1)])
    return np.asarray(np.log(chosen + 1e-15) - np.log(1 - chosen + 1e-15))
