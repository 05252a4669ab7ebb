"""A person's game against a player, or alone, in the terminal."""

import re
import textwrap
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Protocol

from plytune.engines.game.agent import Agent, Dice, Reply
from plytune.engines.game.history import GameHistory
from plytune.engines.game.player import Seat
from plytune.engines.kernels.interface import Position, is_chance, seat_of
from plytune.engines.support.errors import InputError, check_range
from plytune.tuner.config.model import Config
from plytune.tuner.jobs.players import load_player
from plytune.tuner.play.loop import LiveGame, Spectator, read_line
from plytune.tuner.play.player_names import shipped_players
from plytune.tuner.play.record import line_transcript
from plytune.tuner.support.files import printable, write_new
from plytune.tuner.tools.position import timed_search

HELP = "Type a move, or: moves (lists them), hint, undo, auto, help, quit (saves the game)."
MORE_HELP = "`auto 5` lets the agent make your next 5 moves, and `auto` all of them."
AUTOMATIC = re.compile("auto([0-9]*)")
YOU = "You"


class Dialogue(Protocol):
    def show(self, text: str) -> None: ...

    def ask(self, prompt: str) -> str:
        """The next line that is typed. Raises EOFError if there is none."""


class TerminalGame(Agent, Spectator):
    """The person's agent in the game loop. As its spectator, it also shows the opponent's moves."""

    def __init__(
        self, config: Config, name: str | None, side: int, time_ms: int | None, dice: int, dialogue: Dialogue
    ) -> None:
        """`side` is the person's seat, from 1. `dice` is the seed of chance, and of a random set-up."""
        check_range("--side", side, 1, config.game.rules.players)
        self._game = config.game
        self._rules = config.game.rules
        self._side = side - 1
        self._dice = dice
        self._ask, self._show = dialogue.ask, dialogue.show
        search = timed_search(config, time_ms) if time_ms else config.search
        self._player = load_player(name or shipped_players(config.game)[0], config).under(search)
        self._seat = Seat(config.plan.seed, side=int(self._side == 0))
        self._undoing = False
        self._automatic: float = 0  # how many of the person's next moves the player makes

    def play(self, position: str | None, out: Path | None) -> None:
        """Play until the game ends or the person quits, and then save it as `out` or under a new name."""
        if out and (out.exists() or not out.parent.is_dir()):
            raise InputError(f"{out} {'already exists' if out.exists() else 'is in no folder that exists'}")
        rules = self._rules
        with closing(rules), self._game.running_uncompiled():
            self._game.check_ready()
            set_up = rules.set_up(self._dice)
            self._line = read_line(rules, position or set_up, [])
            against = f"You are {rules.seat_names[self._side]}, against {self._player.name}."
            self._show(f"{'You play alone.' if rules.players == 1 else against} {HELP}")
            if set_up or rules.has_chance():
                self._show(f"To have the same luck again, add --seed {self._dice}")
            try:
                while self._play_on():
                    self._take_back()
            finally:
                self._save(out)

    def _play_on(self) -> bool:
        """Play until the game ends or the person stops it. Returns whether they want a move back."""
        self._undoing, live = False, LiveGame(self._rules, self._line, self)
        self._automatic = 0
        with ExitStack() as started:
            agents, seat = list[Agent]([self]), self._side
            if self._rules.players > 1:
                agents.append(started.enter_context(closing(self._player.agent(self._seat))))
            if self._rules.players == 2 and seat:
                agents, seat = agents[::-1], 0
            live.play(agents, Dice.after(self._line, self._dice), seat)
        if self._line.over:
            self._show(f"\n{self._rules.diagram(self._line.present)}\n{self._outcome(live)}")
            if self._last_own_ply() is not None:
                with suppress(EOFError):
                    return self._typed("Type undo, or Enter to end: ").lower() == "undo"
        return self._undoing

    def _outcome(self, live: LiveGame) -> str:
        if self._rules.players == 2:
            outcome = {None: "A draw.", self._side: "You win!"}.get(self._line.winner, "You lose.")
            return f"{outcome} {live.loss or ''}".rstrip()
        if live.loss:
            return f"You win! {live.loss}"
        ending = self._rules.outcome_text(self._line.present)
        return ending if self._rules.players == 1 else f"{ending} You are {self._rules.seat_names[self._side]}."

    def choose(self, line: GameHistory) -> Reply | None:
        self._show(f"\n{self._rules.diagram(line.present)}")
        legal = [self._rules.move_name(line.present, move) for move in self._rules.moves(line.present)]
        with suppress(EOFError):
            while not self._undoing:
                if self._automatic:
                    return self._automatic_move()
                word = self._typed("Your move: ")
                if word.lower() in ("quit", "exit") and word not in legal:
                    break
                try:
                    return Reply(self._rules.parse_typed_move(line.present, word))
                except InputError:
                    self._answer(word, legal)
        return None

    def _automatic_move(self) -> Reply:
        self._automatic -= 1
        reply = self._advice()
        self._show(f"{self._player.name} plays {self._described(self._line.present, reply)} for you")
        return reply

    def _advice(self) -> Reply:
        with closing(self._player.agent(replace(self._seat, side=1 - self._seat.side))) as adviser:
            adviser.introduce()
            reply = adviser.choose(self._line)
        assert reply
        return reply

    def _typed(self, prompt: str) -> str:
        """The next line without its spaces. It keeps its case, by which two moves may differ."""
        return "".join(self._ask(prompt).split())

    def _answer(self, word: str, legal: list[str]) -> None:
        """Answer what is not a move."""
        separator = ", " if any(" " in name for name in legal) else " "
        listed = textwrap.fill(f"Legal moves: {separator.join(legal)}", 100, break_on_hyphens=False)
        command = word.lower()
        automatic = AUTOMATIC.fullmatch(command)
        if command == "undo":
            self._undoing = self._last_own_ply() is not None
            self._show("Your last move is taken back." if self._undoing else "You have made no move yet.")
        elif command == "hint":
            self._show(f"Hint: {self._described(self._line.present, self._advice())}")
        elif automatic:
            self._automatic = float(automatic[1] or "inf")
        elif command in ("help", "?", ""):
            self._show(f"{HELP}\n{MORE_HELP}")
        else:
            self._show(listed if command == "moves" else f"{printable(word)!r} is not a legal move. {listed}")

    def moved(self, position: Position, reply: Reply) -> None:
        seat = seat_of(position)
        if is_chance(position):
            self._show(f"Chance gives {self._described(position, reply)}")
        elif seat != self._side:
            name = (
                f"{self._player.name} ({self._rules.seat_names[seat]})"
                if self._rules.players > 2
                else self._player.name
            )
            self._show(f"{name} plays {self._described(position, reply)}")

    def _described(self, position: Position, reply: Reply) -> str:
        text = self._rules.move_name(position, reply.move)
        return f"{text} ({printable(reply.comment)})" if reply.comment else text

    def _last_own_ply(self) -> int | None:
        played = enumerate(self._line.positions[:-1])
        return max((ply for ply, at in played if seat_of(at) == self._side and not is_chance(at)), default=None)

    def _take_back(self) -> None:
        kept = self._line.moves[: self._last_own_ply()]
        self._line = self._rules.new_history(self._line.positions[0])
        for move in kept:
            self._line.add(move)

    def _save(self, out: Path | None) -> None:
        if self._line.moves:
            names = tuple(YOU if seat == self._side else self._player.name for seat in range(self._rules.players))
            files = (Path(f"{self._rules.label}-{number}.{self._rules.transcript_suffix}") for number in count(1))
            out = out or next(file for file in files if not file.exists())
            write_new(out, line_transcript(self._game, self._line, names))
            self._show(f"The game is saved as {out}")
