"""What held a run back, in plain sentences. `Run.diagnosis` lists the kinds of finding."""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from plytune.analysis.runs.convergence import convergence
from plytune.analysis.runs.history import CLEAR, History
from plytune.engines.evaluation.terms import NOISE
from plytune.engines.support.wording import counted
from plytune.tuner.config.loading import key_text
from plytune.tuner.play.probe import NUDGE_STEPS
from plytune.tuner.stats.elo import FEW_PAIRS, Z_95
from plytune.tuner.support.numbers import tidy, tidy_weight

# The thresholds lean towards silence: a diagnosis that often gives false alarms is not read.
CLEAR_AMONG_MANY = 3.3  # for the largest fall between any two checkpoints
TRAVELLED_STEPS = 3
NEAR_STEPS = 1.5  # a mean of values that a bound has cut off lies a little inside it
FEW_GENERATIONS = 10
DUPLICATE_SHARE = 0.25
SHARED_OPENINGS = 2  # as a design effect
FEW_GAMES_PER_WEIGHT = 100
AMPLE_GAMES_PER_WEIGHT = 1000
COLLAPSED_STEPS = 0.15
WASTED_GENERATIONS = 10
REFEREE_SHARE = 0.5
CAPPED_SHARE = 0.1
AMPLE_LEARNING_GAMES = 10_000
OVERFITTED_RATIO = 2  # of the loss on new positions to that on old ones
SATURATED_RATIO = 1.1  # below this ratio of the two losses, more games add little

NO_GAIN = "{} showed no gain over the start weights. A small gain takes more games to find."
OTHER_SEEDS = (
    "Tuning can settle on weights that beat only their neighbours, and more games may not free it. Keep your old "
    "weights, and try a few other values of --seed, or start weights whose signs you trust."
)


class Finding(NamedTuple):
    kind: str
    problem: str
    remedy: str


def diagnose(history: History) -> list[Finding]:
    """List what held the run back. An unfinished run gets only the findings that need no final result."""
    if not history.state.generations:
        return []
    if history.learning.diverged:  # lost ground, weights at their bounds and a poor fit all follow from that
        return [_divergence(history), *_duplicates(history), *_referee(history), *_cap(history)]
    obstacles = [*_small_steps(history), *_duplicates(history), *_collapse(history), *_cycling(history)]
    findings = [*_idle_weights(history), *obstacles, *_referee(history), *_cap(history)]
    if history.state.score:
        # More games are no cure for a run that wastes the ones it has.
        too_few_games = _small_learning_budget if history.learns else _small_budget
        findings += [*_unused_tables(history), *_pinned_weights(history)]
        if not obstacles:
            findings += too_few_games(history)
        findings += [*_short_verdict(history), *_weak_result(history)]
    return findings


def outlook(history: History) -> str:
    """Whether the result has converged. If the checkpoints leave that open, a learner's losses give a hint."""
    if not history.state.generations:
        return ""
    if history.learning.diverged:
        return "More games are not the cure, since the learner diverged."
    if history.learns and not (history.plateau or history.is_rising):
        return f"{convergence(history)} {_hint_of_losses(history)}"
    return convergence(history)


def _hint_of_losses(history: History) -> str:
    learning = history.learning
    if history.state.generations < FEW_GENERATIONS:
        return "There are too few generations to tell whether more games would help."
    losses = f"{learning.new_loss:.3f} on new positions and {learning.old_loss:.3f} on those learned from"
    if learning.new_loss > SATURATED_RATIO * learning.old_loss:
        return f"More games would probably help: the loss is {losses}, and more games narrow that gap."
    return (
        f"More games would probably add little: the loss is {losses}, and no checkpoint shows a clear late rise. "
        "More tables or a deeper search may add more."
    )


def _divergence(history: History) -> Finding:
    learning, rate = history.learning, history.state.settings.table()["optimizer"]["rate"]
    return Finding(
        "divergence",
        f"The learner diverged: its steps raised the loss from {learning.start_loss:.3f} to as much as "
        f"{learning.peak_loss:.3f}, and on new positions it is still {learning.new_loss:.3f}.",
        f"Start a new run with smaller steps, as with optimizer.rate = {min(1, rate / 4):g}.",
    )


def _unused_tables(history: History) -> Iterator[Finding]:
    for table in history.tables if history.learning else ():
        if table.seen == 0:
            yield Finding(
                "unused_table",
                f"The table {table.name!r} was never used: none of the {history.learning.losses['positions'].max():,} "
                "positions that were learned from has an entry in it.",
                f"Remove [tables.{key_text(table.name)}] from the config, or check that the game lists its entries "
                "and that games last long enough to reach them.",
            )


def _idle_weights(history: History) -> Iterator[Finding]:
    idle = {name: effect.games for name, effect in history.effects.items() if effect.idle}
    if idle:
        games = counted(min(idle.values()), "tuning game that was", "tuning games that were")
        yield Finding(
            "idle_weight",
            f"{_weights(idle)} never changed a move, even at the far end of the range, in {games} "
            "played again. A value tuned for such a weight is luck.",
            f"Freeze such a weight, as with weights.{key_text(next(iter(idle)))}.frozen = true, "
            "or check that its term is ever anything but constant.",
        )


def _small_steps(history: History) -> Iterator[Finding]:
    settings = history.state.settings
    names = [name for name, effect in history.effects.items() if effect.steps_too_small]
    if names:
        weight = settings.weights[names[0]]
        step = max((weight.max - weight.min) / 20, NUDGE_STEPS * weight.working_step)
        decimals = 0 if weight.integer else min(weight.decimals, settings.game.evaluation.precision.decimals)
        yield Finding(
            "small_steps",
            f"{_weights(names)} can change the play, but {NUDGE_STEPS} steps seldom did, so the games cannot tell "
            "a better value from a worse one.",
            f"Raise the step, as with weights.{key_text(names[0])}.step = {tidy(step, decimals)}.",
        )


def _pinned_weights(history: History) -> Iterator[Finding]:
    """Find the weights that a bound holds back. Lying near it is not enough: they moved there, or games push them."""
    state, pull = history.state, _pull(history)
    for name, value in zip(state.settings.space.names, state.genes, strict=True):
        weight, effect = state.settings.weights[name], history.effects.get(name)
        is_high = 2 * value > weight.min + weight.max
        key, bound, outward = ("max", weight.max, 1) if is_high else ("min", weight.min, -1)
        is_near = abs(bound - value) <= NEAR_STEPS * weight.working_step
        if not is_near or (name, bound) == (NOISE.name, 0) or (effect and effect.idle):
            continue
        has_travelled = outward * (value - weight.start) >= TRAVELLED_STEPS * weight.working_step
        if has_travelled or outward * pull[name] > CLEAR:
            yield Finding(
                "pinned_weight",
                f"{_weights([name])} ended at {tidy_weight(value)}, against its {key} of {tidy_weight(bound)}. "
                "Its best value may lie beyond.",
                f"{'Raise' if outward > 0 else 'Lower'} weights.{key_text(name)}.{key}, "
                "and tune on with --start-from this run.",
            )


def _pull(history: History) -> dict[str, float]:
    """How far the sets with more of each weight outscored those with less, in standard errors."""
    generation = history.candidates["generation"]
    offsets = history.genes - history.genes.groupby(generation).transform("mean")
    slopes = offsets.mul(history.candidates["points"], axis=0).groupby(generation).sum()
    return dict((slopes.sum() / np.sqrt((slopes**2).sum())).fillna(0))


def _duplicates(history: History) -> Iterator[Finding]:
    settings, score = history.state.settings, history.state.score

    def remedy(section: str, with_noise: bool = True) -> str:
        more_openings = "Use a larger book" if settings.match.book else f"Raise {section}.opening_plies"
        advice = settings.game.rules.variety_advice or more_openings
        if with_noise and NOISE.name in settings.weights:
            return f"{advice}, or keep the weight 'noise' above 0."
        return f"{advice}."

    share = history.duplicate_share
    if share > DUPLICATE_SHARE and (score is None or score.identified):
        problem = f"{share:.0%} of the tuning games repeat another move for move, and teach nothing new."
        yield Finding("duplicate_games", problem, remedy("match"))
    if score is None:
        return
    repeated_share = score.repeated_pairs / (score.pairs + score.repeated_pairs)
    if repeated_share > DUPLICATE_SHARE:
        problem = f"{repeated_share:.0%} of the verdict's pairs repeat another move for move, and are not counted."
        yield Finding("duplicate_games", problem, remedy("verdict"))
    elif score.design_effect > SHARED_OPENINGS:
        problem = f"The verdict's pairs share openings, and tell only {1 / score.design_effect:.1%} of what they could."
        yield Finding("duplicate_games", problem, remedy("verdict", with_noise=False))


def _collapse(history: History) -> Iterator[Finding]:
    if not (history.evolves and history.state.genes):
        return
    config = history.state.settings
    # Newcomers are left out: they keep the spread up without ever being chosen.
    spread = history.spread(history.candidates["origin"] != "newcomer").mean(axis=1)
    # From each generation on, so that one lucky mutant does not hide a collapse.
    from_here_on = spread[::-1].expanding().mean()[::-1]
    collapsed = spread.index[(spread < COLLAPSED_STEPS) & (from_here_on < COLLAPSED_STEPS) & (spread.index > 1)]
    planned = config.plan.games // config.optimizer.generation_games
    if len(collapsed) and planned - collapsed[0] >= max(planned / 2, WASTED_GENERATIONS):
        yield Finding(
            "collapse",
            f"The population collapsed in generation {collapsed[0]:,} of {planned:,}: from then on its sets were "
            "nearly the same, and selection had nothing to choose from.",
            f'Raise optimizer.{config.optimizer.spread_key} or optimizer.population, or set optimizer.name = "auto".',
        )


def _cycling(history: History) -> Iterator[Finding]:
    """Find a fall in strength against a fixed opponent: generations that beat their parents can go in circles."""
    measured: Iterable[Any] = history.leads[history.leads["pairs"] >= FEW_PAIRS].itertuples()
    falls = [
        (peak.lead - later.lead, peak, later)
        for peak, later in combinations(measured, 2)
        if peak.lead - later.lead > CLEAR_AMONG_MANY * math.hypot(peak.lead_95, later.lead_95) / Z_95
    ]
    if falls:
        _, peak, later = max(falls, key=lambda fall: fall[0])
        opponent, scale = history.state.settings.verdict.checkpoint_opponent_name, history.scale
        yield Finding(
            "cycling",
            f"The run lost ground, from {scale.signed(peak.lead)} {scale.unit} over {opponent} after "
            f"{counted(peak.games_spent, 'game')} to {scale.signed(later.lead)} after {later.games_spent:,}. "
            "It goes in circles, or follows luck.",
            history.state.settings.optimizer.cycling_remedy,
        )


def _referee(history: History) -> Iterator[Finding]:
    def awarded_share(outcomes: Mapping[str, int]) -> float:
        awarded = outcomes["referee"] + outcomes["tiebreak"]
        return awarded / max(1, awarded + outcomes["decisive"] + outcomes["adjudication"])

    score = history.state.score
    in_tuning = awarded_share(dict(history.generations.sum()))
    in_verdict = awarded_share(score.outcomes) if score else 0
    if max(in_tuning, in_verdict) > REFEREE_SHARE:
        yield Finding(
            "referee",
            f"The referee awarded {in_tuning:.0%} of the wins in tuning"
            + (f" and {in_verdict:.0%} in the verdict" if score else "")
            + ", so the weights may please the referee rather than win games.",
            "Raise match.max_plies or search.depth, so that more games are played to their end.",
        )


def _cap(history: History) -> Iterator[Finding]:
    """Find that many games without a referee were cut short."""
    state = history.state
    in_tuning = history.generations["capped"].sum() / state.games_spent
    in_verdict = state.score.outcomes.get("capped", 0) / sum(state.score.outcomes.values()) if state.score else 0
    if max(in_tuning, in_verdict) > CAPPED_SHARE:
        cap = counted(state.settings.match.max_plies, "ply", "plies")
        yield Finding(
            "capped_games",
            f"{in_tuning:.0%} of the games in tuning"
            + (f" and {in_verdict:.0%} in the verdict" if state.score else "")
            + f" stopped at the cap of {cap}, and such games hide who is better.",
            "Raise match.max_plies, or make the game shorter.",
        )


def _small_budget(history: History) -> Iterator[Finding]:
    state = history.state
    weights = len(state.genes) + len(state.settings.space.tables.genes[0])
    spent, per_weight = state.games_spent, state.games_spent // weights
    if per_weight < FEW_GAMES_PER_WEIGHT:
        games = counted(spent, "game is", "games are")
        problem = f"{games} only {per_weight} for each tuned weight, so their values are largely luck."
    elif state.generations < FEW_GENERATIONS:
        problem = f"The budget allowed only {counted(state.generations, 'generation')}, too few to move far."
    elif history.shows_no_gain and state.verdict != "worse" and per_weight < AMPLE_GAMES_PER_WEIGHT:
        problem = NO_GAIN.format(counted(spent, "game"))
    elif history.late_gain:
        problem = "Strength was still rising when the budget ran out."
    else:
        return
    more = max(4 * state.settings.plan.games, 2 * FEW_GAMES_PER_WEIGHT * weights)
    yield Finding(
        "small_budget",
        problem,
        f"Extend the run with `{history.resume_command} --games {more}`, or tune fewer weights.",
    )


def _small_learning_budget(history: History) -> Iterator[Finding]:
    """Find that a learner had too few games. One that still gains is healthy, and `outlook` tells of that."""
    state, learning = history.state, history.learning
    extend = f"Extend the run with `{history.resume_command} --games {4 * state.settings.plan.games}`"
    if state.generations < FEW_GENERATIONS:
        problem = f"The budget allowed only {counted(state.generations, 'generation')}, too few to learn much."
        yield Finding("small_budget", problem, f"{extend}.")
    elif learning.new_loss > OVERFITTED_RATIO * learning.old_loss:
        yield Finding(
            "overfitting",
            f"The learner overfits: its loss is {learning.old_loss:.3f} on the positions that it learned from, but "
            f"{learning.new_loss:.3f} on new ones.",
            f"{extend}, lower optimizer.rate, or learn fewer or smaller tables.",
        )
    elif history.shows_no_gain and state.games_spent < AMPLE_LEARNING_GAMES:
        yield Finding("small_budget", NO_GAIN.format(counted(state.games_spent, "game")), f"{extend}.")


def _short_verdict(history: History) -> Iterator[Finding]:
    score = history.state.score
    if not score or score.design_effect > SHARED_OPENINGS:  # more pairs from the same openings would not help
        return
    if score.verdict == "unclear" and (score.pairs < FEW_PAIRS or score.is_vague):
        pairs = counted(score.pairs, f"different {score.scale.pair_noun}")
        yield Finding(
            "short_verdict",
            f"The verdict has only {pairs}, so it could miss a large gain.",
            "Raise verdict.pairs, or measure this run with `plytune match`.",
        )


def _weak_result(history: History) -> Iterator[Finding]:
    """Find a result that clearly loses. The match with `mcts` may be short, so a small deficit is no finding."""
    state, losses = history.state, []
    if state.verdict == "worse" and state.settings.verdict.opponent == "start":
        yield Finding("weak_result", "The result is weaker than the start weights.", OTHER_SEEDS)
    if state.yardstick and state.yardstick.score.lead.high < 0:
        losses.append(
            f"The result is weaker than {state.yardstick.opponent}, which has nothing but the rules and random "
            f"playouts: it {state.yardstick.outcome} at equal nodes."
        )
    if state.verdict == "worse" and state.settings.verdict.opponent != "start":
        losses.append(f"The result loses to {state.settings.verdict.opponent_name}.")
    if losses:
        yield Finding("weak_result", " ".join(losses), _way_to_strength(history))


def _way_to_strength(history: History) -> str:
    settings = history.state.settings
    more_games = f"`{history.resume_command} --games {4 * settings.plan.games}`"
    if history.learns and settings.tuned_tables:
        return f"Tables gain most from more games: try {more_games}. If those add little, give them more to look at."
    if not settings.game.evaluation.values_positions:
        return f"Tune more of the weights, give them wider ranges, or try {more_games}."
    if history.late_gain:
        return f"Strength was still rising, so try {more_games}."
    if settings.game.evaluation.tables:
        return 'Learn the game\'s tables with optimizer.name = "learn", since tuning only weighs what it is given.'
    return (
        "Tuning can only weigh the features that it is given. Add features, or learn the board's patterns from "
        "self-play, as the starters of `plytune init grid` and `plytune init hex` do."
    )


def _weights(names: Iterable[str]) -> str:
    *others, last = map(repr, names)
    return f"The weights {', '.join(others)} and {last}" if others else f"The weight {last}"
