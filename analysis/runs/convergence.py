"""Whether a run's result has converged, in plain sentences."""

from plytune.analysis.runs.history import History
from plytune.engines.support.wording import counted
from plytune.tuner.stats.convergence import LEAST_MEASUREMENTS, Trend

RISING = "The result has not converged. More games would help"
UNKNOWN = "The checkpoints do not show whether the result has converged"


def convergence(history: History) -> str:
    """What the checkpoints say of convergence, and why tuning stopped early if it did."""
    return f"{_finding(history)} {_early_stop(history)}".rstrip()


def _finding(history: History) -> str:
    scale, trend = history.scale, history.late_trend
    if history.plateau:
        return _converged(history, history.plateau)
    if history.late_gain:
        return f"{RISING}: strength still rose by {scale.amount(history.late_gain)} over the later checkpoints."
    if trend is None:
        return f"{UNKNOWN}: that takes {LEAST_MEASUREMENTS} of them, over a doubling of the games."
    since = f"generation {history.generation_at(trend.games):,}, {_change(history, trend)}"
    if history.is_rising:
        return f"{RISING}: since {since}."
    if scale.is_lopsided(trend.last):
        return (
            f"{UNKNOWN}: it beats {history.state.settings.verdict.checkpoint_opponent_name} too often for further "
            "gains to show. A stronger verdict.opponent would show them."
        )
    if history.shows_no_gain:
        return f"{UNKNOWN}, since it shows no gain over the start weights."
    return f"{UNKNOWN}. Since {since}. More verdict.checkpoint_pairs would narrow that interval."


def _converged(history: History, plateau: Trend) -> str:
    since = f"generation {history.converged_at:,} ({counted(plateau.games, 'game')})"
    if history.scale.players == 1:
        return f"The result has converged from {since}. Since then, {_change(history, plateau)}."
    # A score stands by itself, but a lead over one opponent can level off while the player still improves.
    return (
        f"Against {history.state.settings.verdict.checkpoint_opponent_name}, the result has converged from {since}. "
        f"Since then, {_change(history, plateau)}. It may still have gained against stronger players."
    )


def _change(history: History, trend: Trend) -> str:
    return f"each doubling of the games has changed its lead by {history.scale.lead_text(trend.per_doubling)}"


def _early_stop(history: History) -> str:
    state, settings = history.state, history.state.settings
    if not state.score or state.games_spent + settings.optimizer.generation_games > settings.plan.games:
        return ""
    saved = counted(settings.plan.games - state.games_spent, "game")
    at_checkpoint = "checkpoint" in set(history.strength["kind"][history.strength["games_spent"] == state.games_spent])
    by_checkpoints = settings.verdict.stop_when_converged and at_checkpoint
    reason = "the checkpoints were level" if by_checkpoints else "the elites were alike"
    return f"Tuning stopped after generation {state.generations:,}, with {saved} unspent, because {reason}."
