"""A config: its settings, checked and with every default filled in, and what is loaded from them.

docs/reference/settings.md describes each key.
"""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.game.game import Game
from plytune.engines.game.player import Player
from plytune.engines.kernels.weights import Weights
from plytune.engines.search.searcher import MAX_DEPTH, NO_LIMITS, SearchSettings
from plytune.engines.support.errors import InputError, check_range, error_prefix
from plytune.engines.support.wording import counted
from plytune.engines.user.inputs import Inputs
from plytune.tuner.config.plan import MatchSettings, Plan, VerdictSettings
from plytune.tuner.config.tables import TableSettings
from plytune.tuner.formats.books.book import Openings
from plytune.tuner.formats.own_tables import LAYOUT_KEYS
from plytune.tuner.formats.table_values import TableValues
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.optimizers.base import OptimizerSettings
from plytune.tuner.optimizers.evolved_tables import check_table_genes
from plytune.tuner.optimizers.space import Genes, Space, Weight
from plytune.tuner.optimizers.table_space import TableSpace
from plytune.tuner.play.arena import Arena
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.play.player_names import without_folders
from plytune.tuner.play.referee import NO_REFEREE, RefereeSettings
from plytune.tuner.stats.convergence import LEAST_MEASUREMENTS
from plytune.tuner.stats.scales import Scale, scale_for
from plytune.tuner.support.games import Integers
from plytune.tuner.support.numbers import plain_number
from plytune.tuner.support.seating import Seating, seating_for
from plytune.tuner.support.sections import spelled_as

Toml = dict[str, Any]  # a config, or one of its sections, as it is read


@dataclass(frozen=True)
class Settings:
    """Every setting of a config. Making them reads no file, so a stored folder can be opened with these alone."""

    plan: Plan
    game: Game
    search: SearchSettings
    match: MatchSettings
    referee: RefereeSettings
    optimizer: OptimizerSettings
    verdict: VerdictSettings
    weights: dict[str, Weight]
    tables: dict[str, TableSettings] = field(default_factory=dict)  # those of the game's that the run has
    opponents: dict[str, str] = field(default_factory=dict)  # by name, the players that tuning plays against

    def __post_init__(self) -> None:
        check_range("search.depth", self.search.depth, 1, MAX_DEPTH)
        check_range("match.max_plies", self.match.max_plies, 1, self.game.rules.most_plies)
        with error_prefix("search."):
            self.game.chooser.check_search(self.search)
        opening = 0 if self.match.book else max(self.match.opening_plies, self.verdict.opening_plies)
        if opening >= self.match.max_plies:
            raise InputError(
                f"match.max_plies is {self.match.max_plies}, but must be more than the opening's "
                f"{counted(opening, 'ply', 'plies')} (match.opening_plies and verdict.opening_plies)"
            )
        for name, weight in self.weights.items():
            with error_prefix(f"weights.{name}: "):
                weight.check(self.game.evaluation.precision)
        with error_prefix("referee.weights: "):
            self.game.evaluation.scaled(self.referee.weights)
        with error_prefix("referee.tiebreak_weights: "):
            self.game.evaluation.scaled(self.referee.tiebreak_weights)
        if self.opponents and self.seating.players == 1:
            raise InputError(
                "[opponents] has no meaning in a game for one player. Remove it. "
                "verdict.opponent can still name a player whose mean score the result must beat."
            )
        if self.referee.has_own_rules(self.game):
            self.seating.require_two("[referee]", NO_REFEREE)

    @property
    def seating(self) -> Seating:
        return seating_for(self.game.rules.players)

    @property
    def scale(self) -> Scale:
        return scale_for(self.game.rules.players)

    @cached_property
    def space(self) -> Space:
        """The weights that are tuned. Tables start at 0 in it, since their start values lie in files."""
        return self._space_from({})

    def _space_from(self, start_tables: TableValues) -> Space:
        evaluation = self.game.evaluation
        start = evaluation.scaled(start_tables)
        tuned = {name: self.tables[name].tuned for name in self.tuned_tables}
        tables = TableSpace(evaluation.tables, tuned, start.entries)
        return Space(self.weights, evaluation, tables, start.search)

    @property
    def tuned_search_weights(self) -> list[str]:
        return [name for name in self.game.evaluation.search_starts() if name in self.space.names]

    @property
    def tuned_tables(self) -> list[str]:
        return [name for name, table in self.tables.items() if not table.frozen]

    @property
    def has_snapshots(self) -> bool:
        """Whether a run stores its result at checkpoints, since a generation's genes do not tell all of it."""
        return bool(self.tables) or self.optimizer.learns

    @property
    def start_weights(self) -> dict[str, float]:
        return self.space.named(self.space.start)

    @property
    def random_arena(self) -> Arena:
        """The arena of tuning, apart from any book."""
        limits = self.match.max_plies, self.match.opening_plies, round(self.match.opening_margin * SCALE)
        exploring, random_percent = self.optimizer.learns, self.optimizer.random_percent
        arena = Arena(self.game, *limits, self.referee, exploring=exploring, random_percent=random_percent)
        return replace(arena, logs_every_game=self.match.log)

    @property
    def verdict_search(self) -> SearchSettings:
        return replace(self.search, depth=self.verdict.depth, **NO_LIMITS) if self.verdict.depth else self.search

    @property
    def verdict_is_like_checkpoints(self) -> bool:
        """Whether the verdict is played as checkpoints are: against their opponent, with tuning's search."""
        return self.verdict.opponent == self.verdict.checkpoint_opponent and self.verdict_search == self.search

    @property
    def verdict_conditions(self) -> str:
        return f"against {self.verdict.opponent_name}{self.game.chooser.limit_text(self.verdict_search)}"

    def table(self) -> Toml:
        """Every setting, such that `parse_settings` gives equal ones."""
        toml = asdict(self.plan) | {
            "game": {"name": self.game.name} | self.game.options(),
            "search": asdict(self.search),
            "match": asdict(self.match),
            "referee": asdict(self.referee),
            "optimizer": self.optimizer.table(),
            "verdict": asdict(self.verdict),
            "weights": {name: asdict(weight) for name, weight in self.weights.items()},
        }
        if self.opponents:
            toml["opponents"] = self.opponents
        if self.tables:
            toml["tables"] = {name: settings.section() for name, settings in self.tables.items()}
        tidied = dict(_tidied(toml))
        if "options" in toml["game"]:  # a user's code can tell 6.0 from 6
            tidied["game"]["options"] = toml["game"]["options"]
        return tidied


@dataclass(frozen=True, kw_only=True)
class Config(Settings):
    """Settings with the content of the files that they name, ready to be played."""

    inputs: Inputs = field(compare=False, repr=False)
    openings: Openings | None = field(compare=False, repr=False)  # of its book, if it has one
    start_tables: TableValues = field(compare=False, repr=False)
    rival: NamedPlayer = field(compare=False, repr=False)  # the verdict's opponent, under tuning's search
    pool: tuple[NamedPlayer, ...] = field(compare=False, repr=False)  # the players of `opponents`
    listed_tables: Toml = field(compare=False, repr=False)  # [tables], as it was written

    def table_to_vary(self) -> Toml:
        """The table that variants of this config start from. Its layouts are as written, and so follow the game."""
        table = self.table()
        del table["earlier_games"]  # or it would pass for a stored config, and get the defaults of earlier releases
        for name, listed in spelled_as(self.listed_tables, self.tables).items():
            settings = {key: value for key, value in table["tables"][name].items() if key not in LAYOUT_KEYS}
            table["tables"][name] = settings | {key: value for key, value in listed.items() if key in LAYOUT_KEYS}
        return table

    @cached_property
    def space(self) -> Space:
        return self._space_from(self.start_tables)

    @property
    def opponent(self) -> NamedPlayer:
        """The verdict's opponent, with the verdict's search."""
        return self.rival.under(self.verdict_search)

    @property
    def named_opponent(self) -> NamedPlayer:
        """The verdict's opponent under the name that its games show, which has no folders."""
        return replace(self.opponent, name=without_folders(self.verdict.opponent))

    @property
    def checkpoint_opponent(self) -> NamedPlayer:
        if self.verdict.checkpoints_against == "start":
            return self.start_player
        return replace(self.rival, name=self.named_opponent.name)

    @property
    def tuning_arena(self) -> Arena:
        return replace(self.random_arena, book=self.openings)

    def _check_repeatable(self) -> None:
        if self.search.time_ms and "time_ms" not in self.game.chooser.limits:
            raise InputError("search.time_ms would make games impossible to repeat. Use search.depth or search.nodes.")

    def _check_opponents(self) -> None:
        if not self.game.chooser.plays:
            raise InputError(
                f"the game {self.game.label} has no weights to tune. For an engine's options, write a config with "
                "`plytune init uci DIR --engine PATH`; for labelled positions, see `plytune fit`."
            )
        if self.opponents and not self.optimizer.takes_pool:
            raise InputError(
                f"[opponents] needs candidates that meet in pairs of games, which these settings of the optimizer "
                f'{self.optimizer.name} do not give. Remove [opponents], or set optimizer.name = "auto".'
            )
        if self.verdict.mcts_pairs and not self.game.evaluation.values_positions:
            raise InputError(
                f"verdict.mcts_pairs compares plytune's own search with mcts, and that does not play {self.game.label}"
            )
        for player in (self.opponent, *self.pool):
            if player.settings.get("time_ms") and player.chooser.repeatable:
                raise InputError(f"{player.name}: time_ms would make games impossible to repeat. Use a depth or nodes.")

    def check_tunable(self) -> None:
        """The checks that matter for tuning only, and not for a match or an analysis."""
        budgets, needed = self.plan.budgets, self.optimizer.generation_games
        self._check_repeatable()
        self._check_opponents()
        steering = self.tuned_search_weights
        if steering and not self.search.selective:
            raise InputError(f"weights.{steering[0]} steers the selective search. Set search.selective = true.")
        if steering and self.optimizer.learns:
            raise InputError(
                f"weights.{steering[0]} steers the search and has no gradient, so the optimizer {self.optimizer.name} "
                'cannot tune it. Freeze it, or set optimizer.name = "ga".'
            )
        if steering and not self.search.nodes:
            raise InputError(
                f"weights.{steering[0]} steers the search, and at a fixed depth the larger search always wins. "
                "Limit the work in place of search.depth, as with --set search.nodes=3000."
            )
        if self.optimizer.learns and not self.game.evaluation.values_positions:
            raise InputError(
                f"the optimizer {self.optimizer.name} learns from the positions and values of plytune's own search, "
                f'which does not play a game of the kind {self.game.name!r}. Set optimizer.name = "auto".'
            )
        if self.game.evaluation.values_positions and not (self.game.evaluation.term_count or self.tables):
            raise InputError(
                "there is nothing to tune. List [weights], as in: centre = { start = 0, min = -100, max = 100 }, "
                "or [tables]. A line that begins with # is switched off."
            )
        if not (self.space.names or self.tuned_tables):
            what = "weight and table" if self.tables else "weight"
            raise InputError(f"every {what} is frozen, so there is nothing to tune")
        check_table_genes(self.optimizer, self.space)
        self.optimizer.check_fits(self.space, self.match.max_plies)
        if self.verdict.stop_when_converged and self.verdict.checkpoints < LEAST_MEASUREMENTS:
            raise InputError(
                f"verdict.stop_when_converged judges by the checkpoints, and needs at least {LEAST_MEASUREMENTS}, "
                f"but verdict.checkpoints is {self.verdict.checkpoints}"
            )
        if self.optimizer.learns and self.plan.games < self.optimizer.least_games:
            raise InputError(
                f"games is {self.plan.games:,}, but the learner needs at least {self.optimizer.least_games:,}, since "
                "it learns from each batch while the next is played. Raise games, or lower optimizer.batch."
            )
        if budgets[0] < needed:
            raise InputError(
                f"games is {budgets[0]:,}, but one generation takes {needed:,}. "
                f"Raise games, or lower optimizer.{self.optimizer.size_key}."
            )
        for earlier, later in pairwise(budgets):
            least = (earlier // needed + 1) * needed
            if later < least:
                raise InputError(
                    f"games is {later:,}, but to extend a run of {counted(earlier, 'game')} it must be at least "
                    f"{least:,}: it is the new total, and one generation takes {needed:,}"
                )

    def with_plan(self, plan: Plan) -> Self:
        changed = replace(self, plan=plan)
        changed.check_tunable()
        return changed

    def warn_if_few_openings(self, tuning_pairs: int, measuring_pairs: int) -> None:
        if self.openings:
            self.openings.warn_if_few(tuning_pairs, measuring_pairs)

    def with_whole_book(self) -> Self:
        """This config for players that were not tuned, from whom no half of its book need be kept."""
        return replace(self, openings=self.openings and self.openings.whole())

    @property
    def start(self) -> WeightsFile:
        """The weights of the player `start`."""
        return WeightsFile(self.game, self.start_weights, {"player": "start"}, self.start_tables)

    @property
    def start_player(self) -> NamedPlayer:
        return NamedPlayer.of("start", self.start, self.search)

    def player(self, weights: Weights, search: SearchSettings | None = None) -> Player:
        """The game's own player with these weights. By default it searches as tuning does."""
        return Player(self.game.chooser, weights, search or self.search)

    def players(
        self, genes: Genes, entries: Integers | None = None, search: SearchSettings | None = None
    ) -> list[Player]:
        """A player for each row of genes. `entries` are those of their tables, by default the start's."""
        return [self.player(weights, search) for weights in self.space.scaled(genes, entries)]

    @property
    def measuring_arena(self) -> Arena:
        return replace(self.tuning_arena, opening_plies=self.verdict.opening_plies, exploring=False)


def _tidied(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _tidied(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return list(map(_tidied, value))
    return plain_number(value)
