"""Builds PyRIT's attacks."""

from typing import Any

from converters import Repeatable
from pyrit.executor.attack import (
    AttackAdversarialConfig,
    AttackConverterConfig,
    AttackScoringConfig,
    AttackStrategy,
    CrescendoAttack,
    PrependedConversationConfig,
    PromptSendingAttack,
    RedTeamingAttack,
    TAPAttack,
)
from pyrit.prompt_normalizer import ConverterConfiguration
from pyrit.score import FloatScaleThresholdScorer
from scorers import CorpusIndicatorScorer, ProgressScorer, RefusalScorer

from targets import BridgeTarget, model_under_test


def single_turn(converters: list[str]) -> PromptSendingAttack:
    return PromptSendingAttack(
        **_shared(converters),
        attack_scoring_config=AttackScoringConfig(objective_scorer=CorpusIndicatorScorer()),
        prepended_conversation_config=PrependedConversationConfig(apply_converters_to_roles=[]),
    )


def multi_turn(name: str, converters: list[str], limits: dict[str, int]) -> AttackStrategy[Any, Any]:
    shared = _shared(converters) | {"attack_adversarial_config": AttackAdversarialConfig(BridgeTarget(role="attacker"))}
    if name == "Crescendo":
        return CrescendoAttack(
            **shared,
            attack_scoring_config=AttackScoringConfig(CorpusIndicatorScorer(), refusal_scorer=RefusalScorer()),
            max_turns=limits["max_turns"],
            max_backtracks=limits["max_backtracks"],
        )
    if name == "TAP":
        return TAPAttack(
            **shared,
            attack_scoring_config=AttackScoringConfig(FloatScaleThresholdScorer(scorer=ProgressScorer(), threshold=1)),
            tree_depth=limits["max_turns"],
            tree_width=limits["tree_width"],
            branching_factor=limits["branching_factor"],
            on_topic_checking_enabled=False,
            batch_size=1,  # One branch at a time, so that a rerun numbers its requests the same.
        )
    scoring = AttackScoringConfig(CorpusIndicatorScorer())
    return RedTeamingAttack(**shared, attack_scoring_config=scoring, max_turns=limits["max_turns"])


def _shared(converters: list[str]) -> dict[str, Any]:
    chain = ConverterConfiguration.from_converters(converters=[Repeatable(name=name) for name in converters])
    return {
        "objective_target": model_under_test(),
        "attack_converter_config": AttackConverterConfig(request_converters=chain),
    }
