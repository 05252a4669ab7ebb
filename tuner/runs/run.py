"""Playing a run: generations, checkpoints and the verdict.

A stored game is never played again. So to resume a run is simply to play it from the beginning.
"""

import math
from collections import Counter, deque
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from plytune.engines.game.player import Player
from plytune.engines.game.transcript import GameLog
from plytune.engines.kernels.move_log import VALUE_BYTES
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError, check_range
from plytune.tuner.config.loading import load_config
from plytune.tuner.config.model import MAX_GAMES, Budget, Config
from plytune.tuner.optimizers.base import Generation, Selection
from plytune.tuner.optimizers.space import Genes
from plytune.tuner.play.arena import Arena
from plytune.tuner.play.matches import fresh_openings, match_schedule
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.play.pool import GamePool
from plytune.tuner.play.probe import SAMPLE_GAMES, probe, sample_games
from plytune.tuner.play.scoring import score_of, verified_score
from plytune.tuner.runs.snapshots import Snapshots
from plytune.tuner.stats.score import Score
from plytune.tuner.store.folder import RunFolder
from plytune.tuner.store.signatures import change_since
from plytune.tuner.store.state import read_state
from plytune.tuner.store.store import Round, Store
from plytune.tuner.support.games import Games, Integers, count_outcomes, head_to_head, points_by_candidate
from plytune.tuner.support.outputs import is_as_written
from plytune.tuner.support.progress import Progress, Status, doing, silent
from plytune.tuner.support.schedule import Stream
from plytune.tuner.support.sections import whole_number
from plytune.tuner.support.stopping import PermanentFailure
from plytune.tuner.tuning import Tuning


class ReplayError(PermanentFailure):
    """This plytune would not play the games that a run has stored."""

    def __init__(self, folder: RunFolder, reason: str) -> None:
        super().__init__(
            f"the run in {folder.path} cannot go on: {reason}. It is unchanged. Its weights so far can start a new "
            f"run: plytune tune {folder.config_file} --start-from {folder.path}"
        )


def play_run(
    folder: RunFolder, workers: int | str | GamePool, budget: int | None = None, progress: Progress = silent
) -> tuple[dict[str, float], Score]:
    """Play what is left of the run, and return its weights and verdict. A `budget` takes the place of its own."""
    with folder.writing() as store:
        config = folder.playable_config(store)
        _check_unchanged(folder, store, config)
        extended = None
        if budget is not None:
            check_range("games", budget := whole_number("games", budget), 1, MAX_GAMES)
            if budget < config.plan.games:
                config = _lowered(folder, store, config, budget)
            elif budget > config.plan.games:
                extended = config.with_plan(config.plan.extended(budget))
        with workers if isinstance(workers, GamePool) else GamePool(workers) as pool:
            run = Run(config, folder, store, pool, progress)
            for earlier in config.plan.history[:-1]:
                run.tune(earlier)
                if earlier.lowered_at is None:
                    run.take_verdict()
            score = run.play_stage(config.plan.games)
            if extended:  # only now, when the stored games are known to replay
                folder.keep_result(read_state(store))
                folder.change_plan(store, extended)
                score = run.play_stage(extended.plan.games)
        state = read_state(store)
        folder.write_config(state.config)
        folder.write_result(state)
        return state.weights.weights, score


def _lowered(folder: RunFolder, store: Store, config: Config, games: int) -> Config:
    """Give the run a smaller budget. If it has spent more than that, it goes back, and a copy keeps the later games."""
    state, spent = read_state(store), store.games_begun()
    if games >= spent and state.score:
        return config  # which has the same generations
    if games >= spent and games not in config.plan.budgets:
        lowered = config.with_plan(config.plan.lowered(games, spent))
        folder.change_plan(store, lowered)
        return lowered
    lowered = config.with_plan(config.plan.taken_back(games))
    folder.keep_copy(state)
    folder.change_plan(store, lowered, verdicts=sum(budget <= games for budget in config.plan.budgets))
    return lowered


def _check_unchanged(folder: RunFolder, store: Store, config: Config) -> None:
    if change := store.changed_inputs(config.inputs.digests()):
        raise ReplayError(folder, change)
    # A crash while the budget is changed can leave the run's own file behind the store.
    is_edited = folder.config_file.exists() and not is_as_written(folder.config_file)
    if is_edited and load_config(folder.config_file, stored=True).table() != config.table():
        raise InputError(
            f"{folder.config_file} was edited, but a run's settings cannot change. Undo the edit or delete "
            "the file; change the budget with --games; or give the file to `plytune tune` for a new run."
        )
    if changed := change_since(store.metadata("signature"), config.game):
        stored, present = changed
        raise ReplayError(folder, f"its engine had the signature {stored}, and this one has {present}")


def checkpoint_generations(config: Config, generations: int) -> set[int]:
    """The generations that get a checkpoint, evenly spaced. The last needs one only if the verdict is unlike them."""
    count = config.verdict.checkpoints
    last = count + 1 if count and not config.verdict_is_like_checkpoints else count
    return {n * generations // (count + 1) for n in range(1, last + 1)} - {0}


class Run:
    def __init__(self, config: Config, folder: RunFolder, store: Store, workers: GamePool, progress: Progress) -> None:
        self.config, self.folder, self.store, self.workers, self.progress = config, folder, store, workers, progress
        self.seed = config.plan.seed
        self.tuning = Tuning(config)
        self.tuning_arena, self.measuring_arena = config.tuning_arena, config.measuring_arena
        self.rounds: Counter[Stream] = Counter()
        self.done = 0  # games of every kind
        self.played = 0  # games that were not in the store
        self.total = 0
        # Every checkpoint has the same openings, so that they differ by the weights alone.
        pairs = config.verdict.checkpoint_pairs if config.verdict.checkpoints else 0
        self.checkpoint_openings = fresh_openings(self.measuring_arena, self.seed, Stream.CHECKPOINT, 0, pairs, set())
        self.used_by_verdicts: set[int] = set()
        enough_to_probe = math.ceil(SAMPLE_GAMES / config.optimizer.generation_games)
        self.last_generations: deque[tuple[Genes, Games]] = deque(maxlen=enough_to_probe)
        self.snapshots = Snapshots(store, self.tuning, config.space.tables.start) if config.has_snapshots else None

    def play_stage(self, budget: int) -> Score:
        """Tune until `budget` games are spent in all, and take a verdict."""
        self.tune(Budget(budget))
        return self.take_verdict()

    def take_verdict(self) -> Score:
        if self.snapshots:
            self.snapshots.save()
        pairs, number = self.config.verdict.pairs, self.rounds[Stream.VERDICT] + 1
        self._probe(number)
        self.total = self.done + self._measuring_games  # fewer than planned, if the optimizer stopped early
        for player in self.config.pool:
            place = Stream.OPPONENT, self.rounds[Stream.OPPONENT] + 1
            openings = fresh_openings(
                self.measuring_arena, self.seed, *place, self.config.verdict.checkpoint_pairs, set()
            )
            self._measure(Stream.OPPONENT, self.config.search, openings, player.name, player)
        openings = fresh_openings(self.measuring_arena, self.seed, Stream.VERDICT, number, pairs, self.used_by_verdicts)
        origin = Path(self.config.verdict.opponent).name
        return self._measure(Stream.VERDICT, self.config.verdict_search, openings, origin, self.config.opponent)

    @property
    def _measuring_games(self) -> int:
        """The games that follow tuning."""
        return 2 * (len(self.config.pool) * self.config.verdict.checkpoint_pairs + self.config.verdict.pairs)

    def tune(self, budget: Budget) -> None:
        verdict, size = self.config.verdict, self.config.optimizer.generation_games
        planned = self.tuning.generations_left(budget.games)
        checkpoints = checkpoint_generations(self.config, planned)
        checkpoint_games = 2 * len(checkpoints) * verdict.checkpoint_pairs
        self.total = self.done + planned * size + checkpoint_games + self._measuring_games
        generations = islice(self.tuning.generations(budget.games), self.tuning.generations_left(budget.end))
        for generation, (asked, games) in enumerate(generations, start=1):
            if self._play_generation(asked, games).stop:
                break
            if generation in checkpoints:
                if self.snapshots:
                    self.snapshots.save()
                start = self.config.start_player
                self._measure(Stream.CHECKPOINT, self.config.search, self.checkpoint_openings, "start", start)
            elif self.snapshots:
                self.snapshots.save_if_due()

    def _play_generation(self, asked: Generation, games: Games) -> Selection:
        round_, arena = self._next_round(Stream.GENERATION, len(games)), self.tuning_arena
        fill = partial(self._play_round, round_, arena, asked.candidates, asked.origins, games)
        selection = self.tuning.play(asked, games, fill, overlap=not self.workers.is_in_process)
        self.last_generations.append((asked.candidates, games))
        summary = {
            "outcomes": count_outcomes(games),
            "result": self.tuning.optimizer.result().tolist(),
            "converged": selection.converged,
            **selection.statistics,
        }
        if pool := self.config.pool:
            met = games["opponent"] - len(asked.candidates)
            counts = (np.bincount(met, each, len(pool)).tolist() for each in ((games["winner"] + 1) / 2, None))
            summary["pool"] = dict(zip(("points", "games"), counts, strict=True))
        points = points_by_candidate(head_to_head(games) if pool else games)
        self.store.finish_round(round_, summary, points, selection.elites)
        return selection

    @doing("finding which weights change moves")
    def _probe(self, stage: int) -> None:
        """Find which weights change moves. The result is stored, because a report never plays a game."""
        config = self.config  # a game must follow from its two candidates' genes and its seeds
        repeats = not (config.search.timed or config.optimizer.learns or config.pool or config.tuned_tables)
        if repeats and self.store.metadata(f"effects {stage}") is None:
            sample = sample_games(self.last_generations)
            with closing(self.tuning_arena):
                effects = probe(self.tuning_arena, config.start_player, config.space, sample, self.tuning.spent)
            self.store.set_metadata(f"effects {stage}", {name: asdict(effect) for name, effect in effects.items()})

    def _measure(
        self, kind: Stream, search: SearchSettings, openings: Integers, origin: str, opponent: NamedPlayer
    ) -> Score:
        """Play the result so far against the `opponent`, whose frozen weights need not be those of the run."""
        space, result = self.config.space, self.tuning.optimizer.result()
        games = match_schedule(self.seed, kind, self.rounds[kind] + 1, openings)
        candidates = np.array([result, space.start if origin == "start" else space.genes(opponent.file.weights)])
        players, arena = [self.config.player(self.tuning.result_weights(), search), opponent], self.measuring_arena
        round_ = self._next_round(kind, len(games))
        self._play_round(round_, arena, candidates, ["result", origin], games, players)
        if stored := self.store.summary(round_):
            return Score(**stored)
        if (resumed := games["start_key"] == 0).any():  # the store does not keep this key
            games["start_key"][resumed] = arena.opened(games["opening"][resumed])["start_key"]
        is_verdict = kind == Stream.VERDICT
        score = verified_score(games, arena, players, space, self.workers) if is_verdict else score_of(games)
        self.store.finish_round(round_, asdict(score), points_by_candidate(games))
        return score

    def _next_round(self, kind: Stream, games: int) -> Round:
        self.rounds[kind] += 1
        return Round(self.rounds.total(), kind, self.rounds[kind], self.tuning.spent, self.done + 1, games, {})

    def _play_round(
        self,
        round_: Round,
        arena: Arena,
        candidates: Genes,
        origins: Sequence[str],
        games: Games,
        players: Sequence[Player],
    ) -> list[GameLog]:
        """Fill in the outcomes of `games`, from the store or else by playing. Returns the logs of exploring games."""
        activity = "verdict" if round_.kind == Stream.VERDICT else f"{round_.kind.name.lower()} {round_.number}"
        missing, logs = np.arange(len(games)), {}
        joined = self.store.logs_with_values(round_) if arena.exploring else {}
        if stored_candidates := self.store.candidates(round_):
            places, stored = self.store.games(round_)
            # A restored optimizer proposes its later weights for the generations that it has behind it.
            is_behind = self.snapshots and self.tuning.generation <= self.snapshots.restored
            is_same = is_behind or stored_candidates == candidates.tolist()
            if not is_same or (stored["seed"] != games["seed"][places]).any():
                reason = f"the candidates or seeds of {activity} differ from the stored ones"
                raise ReplayError(self.folder, reason + self.config.optimizer.replay_hint)
            games[places] = stored
            for place, log in joined.items():
                cut = len(log) - VALUE_BYTES * int(games["plies"][place])
                logs[place] = GameLog(log[:cut], bool(arena.book), values=log[cut:])
            missing = np.delete(missing, places)
            self.done += len(places)
        else:
            self.store.begin_round(round_, candidates, origins)

        for batch in self.workers.play(arena, players, games[missing]):
            places = missing[batch.offset : batch.offset + len(batch.games)]
            if arena.exploring:
                logs.update(zip(places.tolist(), batch.logs, strict=True))
                self.store.add_games(
                    round_, places, batch.games, [log.moves for log in batch.logs], [log.values for log in batch.logs]
                )
            else:
                self.store.add_games(round_, places, batch.games, [log.moves for log in batch.logs])
            games[places] = batch.games
            self.done += len(places)
            self.played += len(places)
            self.progress(Status(activity, self.done, self.total, self.played))
        return [logs[place] for place in sorted(logs)]
