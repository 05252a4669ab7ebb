"""The commands that play a contest into its folder, and then write its report. `resume` finishes any of them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from plytune.analysis.contests.depth_study import write_depth_study
from plytune.analysis.contests.evaluation_study import write_evaluation_study
from plytune.analysis.contests.games import write_games
from plytune.analysis.contests.study import StudyReport
from plytune.analysis.contests.tournament import TournamentReport
from plytune.commands.stored import finishing, stored_players
from plytune.engines.programs.faults import HIGHEST_MAX_PLY, Limits
from plytune.engines.support.errors import InputError, unknown_name
from plytune.progress import showing_progress
from plytune.tuner.config.model import Config
from plytune.tuner.contests.entrants import digests_of_programs, load_entrants
from plytune.tuner.contests.match import check_players
from plytune.tuner.contests.round_robin import RoundRobin, play_round_robins, stored_plan
from plytune.tuner.contests.studies import Study, StudyRequest, depth_study, evaluation_study, nodes_per_move
from plytune.tuner.play.record import ContestRecord, StudyRecord
from plytune.tuner.store.contest import ContestFolder, ContestStore
from plytune.tuner.support.stopping import PermanentFailure

STUDIES: dict[str, Callable[[StudyRequest], Study]] = {"depth": depth_study, "evaluation": evaluation_study}


def outside_limits(config: Config, max_ply: int | None, time_ms: int, grace_ms: int, start_ms: int) -> Limits:
    return Limits(
        min(config.search.depth, HIGHEST_MAX_PLY) if max_ply is None else max_ply, time_ms, grace_ms, start_ms
    )


def plan_tournament(
    config: Config, entrants: Sequence[str], limits: Limits, pairs: int, workers: int | None, gauntlet: bool = False
) -> RoundRobin:
    players = load_entrants(entrants, config, limits)
    contest = RoundRobin(config.measuring_arena, config.plan.seed, players, limits, pairs, pairs, workers)
    check_players(config, players)
    return replace(contest, gauntlet=gauntlet)


def refuse_unused_limits(config: Config, contest: RoundRobin) -> None:
    usual = outside_limits(config, None, Limits.time_ms, Limits.grace_ms, Limits.start_ms)
    if contest.limits != usual and not any(player.chooser.is_outside for player in contest.entrants):
        raise InputError(
            "--time, --grace, --start-time and --max-ply limit outside agents, and no entrant is one. "
            "Limit these players with --depth, or as in --set search.time_ms=100."
        )


def tournament(config: Config, contest: RoundRobin, out: Path | None, progress: bool = True) -> TournamentReport:
    folder = ContestFolder.begun(out, config, *stored_plan("tournament", [contest]))
    with finishing(folder) as store:
        return _tournament(folder, store, _played(folder, store, config, [contest], progress))


def study(kind: str, request: StudyRequest, out: Path | None, plot_format: str, progress: bool = True) -> StudyReport:
    if kind.lower() not in STUDIES:
        raise unknown_name("study", kind, STUDIES)
    name, contests, conditions, depths, evaluations = STUDIES[kind.lower()](request)
    plan = stored_plan(name, contests, conditions=conditions, depths=depths, evaluations=evaluations)
    folder = ContestFolder.begun(out, request.config, *plan)
    with finishing(folder) as store:
        return _study(folder, store, contests, _played(folder, store, request.config, contests, progress), plot_format)


def resume_round_robins(
    folder: ContestFolder, store: ContestStore, workers: int | None, plot_format: str, progress: bool
) -> TournamentReport | StudyReport:
    if store.plan["kind"] == "game":
        raise InputError(f"{folder.path} holds one watched game, which cannot be continued")
    config, entrants = stored_players(folder, store)
    present = digests_of_programs(chain.from_iterable(entrants))
    if changed := [file for file, digest in store.plan.get("submissions", {}).items() if present.get(file) != digest]:
        raise PermanentFailure(
            f"the {store.plan['kind']} in {folder.path} cannot go on, since it would mix the games of two versions of "
            f"{', '.join(changed)}. Put back the version that began it, or start again with another --out."
        )
    tables = zip(store.plan["round_robins"], entrants, strict=True)
    contests = [RoundRobin.from_table(config, table, players, workers) for table, players in tables]
    records = _played(folder, store, config, contests, progress)
    if store.plan["kind"] == "tournament":
        return _tournament(folder, store, records)
    return _study(folder, store, contests, records, plot_format)


def _played(
    folder: ContestFolder, store: ContestStore, config: Config, contests: list[RoundRobin], progress: bool
) -> list[ContestRecord]:
    folder.check_unchanged(store, config)
    records = [contest.new_record() for contest in contests]
    try:
        with showing_progress(progress) as show:
            play_round_robins(contests, records, show, store)
    except KeyboardInterrupt:
        if records[0].pairs and not store.metadata("result"):
            write_games(folder.path, *records)
        raise
    return records


def _tournament(folder: ContestFolder, store: ContestStore, records: list[ContestRecord]) -> TournamentReport:
    (report := TournamentReport(records[0], folder.path)).write()
    store.finish(report.table(), report.document().table())
    return report


def _study(
    folder: ContestFolder, store: ContestStore, contests: list[RoundRobin], records: list[ContestRecord], plots: str
) -> StudyReport:
    plan, first = store.plan, contests[0]
    evaluations: dict[str, Any] = {
        name: one.file.with_tables for name, one in zip(plan["evaluations"], first.entrants, strict=False)
    }
    played = StudyRecord(folder.path, plan["conditions"], plan["depths"], evaluations, records)
    if plan["kind"] == "depth study":
        report = write_depth_study(replace(played, nodes=nodes_per_move(first, records[0], len(played.depths))), plots)
    else:
        report = write_evaluation_study(played, plots)
    store.finish(report.table(), report.document().table())
    return report
