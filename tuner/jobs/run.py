"""The main job: generations of tuning, with checkpoints and a verdict."""

import math
from collections import deque
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from functools import partial
from itertools import islice

import numpy as np

from plytune.engines.game.monte_carlo import MCTS
from plytune.engines.game.player import Player
from plytune.engines.game.transcript import GameLog
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import check_range
from plytune.tuner.config.model import Config
from plytune.tuner.config.plan import MAX_GAMES, Budget
from plytune.tuner.jobs.checkpoints import StopRule, checkpoint_generations, has_first_checkpoint
from plytune.tuner.jobs.job import Job
from plytune.tuner.jobs.players import load_player
from plytune.tuner.jobs.snapshots import Snapshots
from plytune.tuner.jobs.yardstick import Work, yardstick_size
from plytune.tuner.optimizers.base import Generation, Selection
from plytune.tuner.optimizers.space import Genes
from plytune.tuner.play.arena import Arena
from plytune.tuner.play.matches import fresh_openings, match_schedule
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.play.probe import SAMPLE_GAMES, probe, sample_games
from plytune.tuner.play.rounds import all_logs
from plytune.tuner.play.scoring import score_of, verified_score
from plytune.tuner.stats.convergence import Measurement
from plytune.tuner.stats.mean_scores import stored_score
from plytune.tuner.stats.score import BaseScore
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.run_folder import RunFolder
from plytune.tuner.store.schema import Json, Round, RoundKind
from plytune.tuner.store.state import read_state
from plytune.tuner.support.games import Games, Integers, count_outcomes
from plytune.tuner.support.progress import doing
from plytune.tuner.support.schedule import Stream, head_to_head
from plytune.tuner.tuning import Tuning

FINAL_ROUNDS = (RoundKind.MCTS, RoundKind.VERDICT)


class Run(Job):
    _extended: Config | None = None  # with the larger budget that follows its own

    @classmethod
    def way_on(cls, folder: Folder) -> str:
        return f"Its weights so far can start a new run: plytune tune {folder.config_file} --start-from {folder.path}"

    @property
    def _run_folder(self) -> RunFolder:
        return RunFolder(self.folder.path)

    def change_budget(self, games: int) -> None:
        """A larger budget follows the present one. With a smaller one, the run goes back if it has spent more."""
        check_range("games", games, 1, MAX_GAMES)
        plan, last_round = self.config.plan, self.store.last_round()
        spent = last_round.games_spent if last_round else 0
        if games > plan.games:
            self._extended = self.config.with_plan(plan.extended(games))
        elif games < spent or games in plan.budgets[:-1]:
            self.config = self.config.with_plan(plan.taken_back(games))
            self._run_folder.take_back(self.store, self.config, sum(budget <= games for budget in plan.budgets))
        elif games < plan.games and not self.store.is_finished:  # a finished run has those very generations
            self.config = self.config.with_plan(plan.lowered(games, spent))
            self._run_folder.change_budget(self.store, self.config)

    def play(self) -> Json:
        self._begin()
        if has_first_checkpoint(self.config):
            self._take_checkpoint()
        for budget in self.config.plan.history:
            self._play_stage(budget)
        if self._extended:  # only now, when the stored games are known to replay
            self._run_folder.keep_result(read_state(self.store))
            self._run_folder.change_budget(self.store, self._extended)
            self._play_stage(Budget(self._extended.plan.games))
        state = read_state(self.store)
        self.folder.write_config(state.settings)
        self._run_folder.write_result(state)
        return {}

    def _begin(self) -> None:
        config = self.config
        self._tuning = Tuning(config)
        self._arena = config.measuring_arena
        # Every checkpoint has the same openings, so that they differ by the weights alone.
        pairs = config.verdict.checkpoint_pairs if config.verdict.checkpoints else 0
        self._checkpoint_openings = fresh_openings(self._arena, config.plan.seed, Stream.CHECKPOINT, 0, pairs, set())
        self._pair_games = config.seating.pair_games
        self.total = self._pair_games * pairs
        self._work = Work()
        self._stop_rule = StopRule(config)
        self._has_stopped = False  # whether tuning has ended early, and only the verdict is left
        self._used_by_verdicts: set[int] = set()
        enough_to_probe = math.ceil(SAMPLE_GAMES / config.optimizer.generation_games)
        self._last_generations: deque[tuple[Genes, Games]] = deque(maxlen=enough_to_probe)
        self._snapshots = (
            Snapshots(self.store, self._tuning, config.space.tables.start) if config.has_snapshots else None
        )

    def _play_stage(self, budget: Budget) -> None:
        if not self._has_stopped:  # a budget may have been lowered during the verdict that followed the stop
            self._tune(budget)
        if budget.lowered_at is None:
            self._take_verdict()
            self._stop_rule.begin_extension()
            self._has_stopped = False

    @property
    def _games_after_tuning(self) -> int:
        verdict = self.config.verdict
        return self._pair_games * (len(self.config.pool) * verdict.checkpoint_pairs + verdict.pairs)

    def _tune(self, budget: Budget) -> None:
        config, tuning = self.config, self._tuning
        planned = tuning.generations_left(budget.games)
        checkpoints = checkpoint_generations(config, tuning.generation, planned)
        checkpoint_games = self._pair_games * len(checkpoints) * config.verdict.checkpoint_pairs
        self.total = self.done + planned * config.optimizer.generation_games + checkpoint_games
        self.total += self._games_after_tuning
        generations = islice(tuning.generations(budget.games), tuning.generations_left(budget.end))
        for asked, games in generations:
            if self._play_generation(asked, games).stop:
                self._has_stopped = True
            elif tuning.generation in checkpoints:
                if self._snapshots:
                    self._snapshots.save()
                self._take_checkpoint()
                self._has_stopped = self._stop_rule.is_met
            elif self._snapshots:
                self._snapshots.save_if_due()
            if self._has_stopped:
                break

    def _take_checkpoint(self) -> None:
        config = self.config
        score = self._measure(Stream.CHECKPOINT, config.search, self._checkpoint_openings, config.checkpoint_opponent)
        self._stop_rule.add(Measurement(self._tuning.spent, score.lead))

    def _meet_yardstick(self) -> None:
        config = self.config
        pairs, nodes = yardstick_size(config.verdict, self._work, self._pair_games)
        if pairs:
            self.total += self._pair_games * pairs
            mcts = load_player(f"{MCTS}@nodes={nodes}", config)
            number = self.rounds[RoundKind.MCTS] + 1
            openings = fresh_openings(self._arena, config.plan.seed, Stream.MCTS, number, pairs, set())
            self._measure(Stream.MCTS, mcts.search, openings, mcts)

    def _take_verdict(self) -> None:
        config, seed, stage = self.config, self.config.plan.seed, self.rounds[RoundKind.VERDICT] + 1
        if self._snapshots:
            self._snapshots.save()
        self._probe(stage)
        self.total = self.done + self._games_after_tuning  # fewer than planned, if tuning stopped early
        self._meet_yardstick()
        for player in config.pool:
            number = self.rounds[RoundKind.OPPONENT] + 1
            openings = fresh_openings(
                self._arena, seed, Stream.OPPONENT, number, config.verdict.checkpoint_pairs, set()
            )
            self._measure(Stream.OPPONENT, config.search, openings, player)
        openings = fresh_openings(
            self._arena, seed, Stream.VERDICT, stage, config.verdict.pairs, self._used_by_verdicts
        )
        self._measure(Stream.VERDICT, config.verdict_search, openings, config.named_opponent)

    def _play_generation(self, asked: Generation, games: Games) -> Selection:
        tuning, pool, seating = self._tuning, self.config.pool, self.config.optimizer.seating
        round_ = self.next_round(RoundKind.GENERATION, len(games), tuning.spent)
        fill = partial(self._play, round_, tuning.arena, asked.origins, asked.candidates, games)
        selection = tuning.play(asked, games, fill, overlap=not self.pool.is_in_process)
        self._last_generations.append((asked.candidates, games))
        if round_.summary is not None:
            return selection
        summary = {
            "outcomes": count_outcomes(games),
            "result": tuning.optimizer.result().tolist(),
            "converged": selection.converged,
            **selection.statistics,
        }
        if pool:
            met = games["opponent"] - len(asked.candidates)
            pool_points = np.bincount(met, seating.shares(games), len(pool))
            summary["pool"] = {"points": pool_points.tolist(), "games": np.bincount(met, None, len(pool)).tolist()}
        points = seating.fitness(head_to_head(games, seating) if pool else games)
        self.store.finish_round(round_, summary, points.tolist(), selection.elites)
        return selection

    @doing("finding which weights change moves")
    def _probe(self, stage: int) -> None:
        """Find which weights change moves. The result is stored, because a report never plays a game."""
        config, key = self.config, f"effects {stage}"
        # A game must follow from its two candidates' genes and its seeds.
        repeats = not (config.search.timed or config.optimizer.learns or config.pool or config.tuned_tables)
        if repeats and self.store.metadata(key) is None:
            sample = sample_games(self._last_generations)
            with closing(self._tuning.arena) as arena:
                effects = probe(arena, config.start_player, config.space, sample, self._tuning.spent)
            self.store.set_metadata({key: {name: asdict(effect) for name, effect in effects.items()}})

    def _measure(self, stream: Stream, search: SearchSettings, openings: Integers, opponent: NamedPlayer) -> BaseScore:
        """Play the result so far against the `opponent`, whose frozen weights need not be those of the run."""
        space, tuning, kind = self.config.space, self._tuning, RoundKind[stream.name]
        round_ = self.next_round(kind, self._pair_games * len(openings), tuning.spent)
        games = match_schedule(self.config.plan.seed, stream, round_.number, openings, self.config.seating)
        opponent_genes = space.start if opponent.name == "start" else space.genes(opponent.file.weights)
        own_genes, weights = space.start, self.config.start_player.weights
        if tuning.spent:
            own_genes, weights = tuning.optimizer.result(), tuning.result_weights()
        genes = np.array([own_genes, opponent_genes])
        players = [self.config.player(weights, search), opponent]
        self._play(round_, self._arena, ["result", opponent.name], genes, games, players)
        if round_.summary is not None:
            return stored_score(round_.summary)
        lacks_key = games["start_key"] == 0  # as a migrated game does
        games["start_key"][lacks_key] = self._arena.opened(games["opening"][lacks_key])["start_key"]
        if kind == RoundKind.VERDICT:
            score = verified_score(games, self._arena, players, space, self.pool, round_.ids)
        else:
            score = score_of(games, self.config.seating, round_.ids)
        self.store.finish_round(round_, asdict(score), self.config.seating.fitness(games).tolist())
        return score

    def _play(
        self, round_: Round, arena: Arena, names: Sequence[str], genes: Genes, games: Games, players: Sequence[Player]
    ) -> list[GameLog]:
        activity = str(round_.kind) if round_.kind in FINAL_ROUNDS else f"{round_.kind} {round_.number}"
        stored_genes = self.store.genes(round_)
        # A restored optimizer proposes its later weights for the generations that it has behind it.
        is_behind = self._snapshots and self._tuning.generation <= self._snapshots.restored
        if not stored_genes:
            self.store.begin_round(round_, names, genes.tolist())
        elif stored_genes != genes.tolist() and not is_behind:
            hint = self.config.optimizer.replay_hint
            raise self.cannot_go_on(f"the candidates of {activity} differ from the stored ones{hint}")
        logs = all_logs(self.play_round(round_, arena, players, games, activity))
        if round_.kind == RoundKind.GENERATION:
            self._work.add(games)
        return logs
