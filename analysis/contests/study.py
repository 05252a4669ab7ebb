"""What the studies share: round robins with the sample opponent, and a report made of chapters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from plytune.analysis.contests.folder import write_files
from plytune.analysis.contests.games import games_table, numbered, transcripts_file
from plytune.analysis.contests.results import Results
from plytune.analysis.contests.tournament import Summary, rows_of
from plytune.analysis.figures import png
from plytune.analysis.sheets import csv_text, markdown_table, markdown_text, text_table
from plytune.engines.contestants.contestant import Limits
from plytune.engines.errors import InputError, check_range, shorten
from plytune.engines.searcher import MAX_DEPTH
from plytune.tuner.config.model import Config
from plytune.tuner.contests.entrants import SAMPLE, Entrant, load_entrants, printable
from plytune.tuner.contests.record import Pair
from plytune.tuner.contests.round_robin import MAX_CONTEST_GAMES, RoundRobin, play_round_robins
from plytune.tuner.progress import Progress
from plytune.tuner.weights.players import Player, load_player, split_name
from plytune.tuner.workers.pool import worker_count

LEAST_PAIRS = 10  # so that every pairing has at least 20 games
SAMPLE_PAIRS = 15  # at most: each game starts a process, and most are one-sided
MAX_DEPTHS = 12
UNHURRIED = Limits(time_ms=60_000)  # the sample's depth is fixed, so a busy machine must not change a result


class Chapter(NamedTuple):
    title: str
    explanation: str
    sheet: pd.DataFrame


class Size(NamedTuple):
    depths: Sequence[int]
    pairs: int


@dataclass(frozen=True)
class StudyRequest:
    """What the user asked for. Each study has its own defaults for the rest."""

    config: Config
    players: Sequence[str] = ()
    depths: str | None = None
    pairs: int | None = None
    workers: int | None = None
    out: Path | None = None

    def size(self, usual: Size, least_depths: int) -> Size:
        pairs = usual.pairs if self.pairs is None else self.pairs
        depths = usual.depths if self.depths is None else parse_depths(self.depths)
        check_range("the number of pairs", pairs, LEAST_PAIRS, MAX_CONTEST_GAMES // 2)
        check_range("the number of different depths", len(depths), least_depths, MAX_DEPTHS)
        return Size(depths, pairs)

    def evaluation(self, text: str) -> tuple[str, Player]:
        """With its name."""
        name, source = split_name(text)
        player = load_player(source, self.config)
        if player.depth is not None:
            raise InputError(f"{text!r} has a depth of its own, but a study sets the depths. Use --depths.")
        return printable(name), player

    def conditions(self, size: Size) -> str:
        depths = ", ".join(map(str, size.depths))
        return f"{self.config.setting} Depths: {depths}. Pairs of games in a pairing: {size.pairs:,}."

    def round_robin(self, players: Sequence[Entrant], pairs: int, number: int = 0) -> RoundRobin:
        """The sample opponent is its last entrant."""
        entrants, workers = [*players, *load_entrants([SAMPLE], self.config)], worker_count(self.workers)
        return RoundRobin(self.config, entrants, UNHURRIED, pairs, min(pairs, SAMPLE_PAIRS), workers, number)

    def self_play(self, player: Entrant, pairs: int, number: int) -> RoundRobin:
        twins = [player, replace(player, name=f"{player.name} #2")]
        return RoundRobin(self.config, twins, UNHURRIED, pairs, pairs, self.workers, number)

    def play(self, contests: Sequence[RoundRobin], folder: Path, progress: Progress) -> list[Results]:
        """Writes every game. The first entrant of each round robin is rated 0."""
        played: list[list[Pair]] = [[] for _ in contests]
        play_round_robins(contests, played, progress)
        found = [
            Results([entrant.name for entrant in contest.entrants], pairs, self.config.plan.seed, anchor=0)
            for contest, pairs in zip(contests, played, strict=True)
        ]
        games = numbered(pd.concat(map(games_table, contests, played)))
        write_files(folder, {"games.csv": csv_text(games), "games.md": markdown_table(games) + "\n"})
        write_files(folder, transcripts_file(self.config.game, [game for results in found for game in results.played]))
        return found


def parse_depths(text: str) -> list[int]:
    try:
        depths = sorted({int(word) for word in text.split(",")})
    except ValueError:
        raise InputError(f"--depths {shorten(text)!r} must be whole numbers with commas, such as 2,4,6") from None
    for depth in depths:
        check_range("a depth", depth, 1, MAX_DEPTH)
    return depths


def first_mover_finding(*found: Results) -> str:
    games = [game for results in found for pair in results.counted for game in pair]
    share = sum(game.result + 1 for game in games) / (2 * len(games))
    return f"The side that starts took {share:.1%} of the points in {len(games):,} counted games."


@dataclass(frozen=True)
class StudyReport:
    title: str
    conditions: str
    findings: Sequence[str]
    cautions: Sequence[str]
    chapters: Sequence[Chapter]
    tables: Mapping[str, pd.DataFrame]
    plots: Mapping[str, Figure]

    def write(self, folder: Path) -> Summary:
        remarks = [*self.findings, *self.cautions]
        page = [
            f"# {markdown_text(self.title)}",
            markdown_text(self.conditions),
            "\n".join(f"- {markdown_text(remark)}" for remark in remarks),
        ]
        for chapter in self.chapters:
            page += [f"## {chapter.title}", markdown_text(chapter.explanation), markdown_table(chapter.sheet)]
        page += ["## Plots", *(f"![{name}]({name}.png)" for name in self.plots)]
        write_files(folder, {f"{name}.csv": csv_text(table) for name, table in self.tables.items()})
        write_files(folder, {f"{name}.png": png(figure) for name, figure in self.plots.items()})
        write_files(folder, {"report.md": "\n\n".join(page) + "\n"})

        table = {"folder": str(folder), "findings": self.findings, "cautions": self.cautions}
        sheets = [f"{chapter.title}\n{text_table(chapter.sheet)}" for chapter in self.chapters]
        return Summary(
            table | {name: rows_of(rows) for name, rows in self.tables.items()},
            "\n\n".join([*sheets, "\n".join([*remarks, f"Report, plots and games: {folder}"])]),
        )
