"""The calls of the play page. Each brings the whole game, so the server remembers none."""

from dataclasses import asdict
from typing import Annotated, Any

from pydantic import Field

from plytune.analysis.archive.folders import Archive, playable
from plytune.analysis.play.comments import Said, comment_on
from plytune.analysis.play.reply import STRENGTHS, prepare, reply_to
from plytune.analysis.transcripts import PDN_GAME_TYPES, transcript
from plytune.engines.engine import is_decided, value_text
from plytune.engines.errors import InputError, unknown_name
from plytune.engines.game import Game, Weights
from plytune.engines.line import Line, read_line
from plytune.engines.registry import make_game
from plytune.engines.searcher import MAX_DEPTH, MAX_GAME_PLIES
from plytune.engines.shipped import shipped_weights
from plytune.tuner.contests.record import GameRecord
from plytune.tuner.space import tidy
from plytune.web.calls import Call, Json, Question
from plytune.web.scenes import SCENES, scene_of

RUN_PREFIX = "run:"
Text = Annotated[str, Field(max_length=500)]


class Rules(Question):
    game: Text
    options: dict[Text, int | Text] = Field(default_factory=dict)

    def made(self) -> Game[Any]:
        if self.game not in SCENES:
            raise unknown_name("game", self.game, SCENES)
        known = make_game(self.game).options()
        for option in self.options.keys() - known.keys():
            raise unknown_name(f"{self.game} option", option, known)
        playable(self.options | {"name": self.game}, "the request")
        return make_game(self.game, self.options)


class GameSoFar(Rules):
    start: Text = ""
    moves: Annotated[tuple[Annotated[str, Field(max_length=60)], ...], Field(max_length=MAX_GAME_PLIES)] = ()

    def line(self) -> Line:
        return read_line(self.made(), self.start, self.moves)


class AgentsTurn(GameSoFar):
    player: Text  # start, tuned or run:NAME
    strength: Text
    seed: Annotated[int, Field(ge=0, lt=2**53)] = 1
    before: tuple[Text, float] | None = None


class NamedGame(GameSoFar):
    names: tuple[Text, Text]


def catalogue(archive: Archive, question: Question) -> Json:
    games = [
        {"name": name, "title": scene.title, "sides": scene.sides, "help": scene.how_to_play}
        | {"options": make_game(name).options()}
        for name, scene in SCENES.items()
    ]
    limits = {
        name: f"depth {search.depth}" if search.depth < MAX_DEPTH else f"{search.time_ms / 1000:g} s"
        for name, search in STRENGTHS.items()
    }
    return {"games": games, "strengths": limits}


def engine(archive: Archive, rules: Rules) -> Json:
    prepare(rules.made())
    return {}


def state(archive: Archive, so_far: GameSoFar) -> Json:
    line = so_far.line()
    return scene_of(line.game).state(line)


def reply(archive: Archive, turn: AgentsTurn) -> Json:
    if turn.strength not in STRENGTHS:
        raise unknown_name("strength", turn.strength, STRENGTHS)
    line = turn.line()
    found = reply_to(line, _weights(archive, turn.player, line.game), STRENGTHS[turn.strength], turn.seed)
    thought = found.thought
    return {
        "move": line.game.move_text(line.present, found.move),
        "side": line.present.turn,
        "comment": comment_on(line, found, turn.seed, turn.before and Said(*turn.before)),
        "value": thought.value,
        "search": {name: value for name, value in asdict(thought).items() if name not in ("move", "value", "values")},
        "values": [
            {
                "move": line.game.move_text(line.present, move),
                "value": value,
                "decided": value_text(value) if is_decided(value) else None,
            }
            for move, value in thought.values.items()
        ],
        "shares": [
            {"name": term.name, "meaning": term.meaning, "weight": tidy(weight), "value": tidy(value)}
            for term, weight, value in found.shares
        ],
    }


def save(archive: Archive, named: NamedGame) -> Json:
    if not "".join(named.names).isprintable():
        raise InputError("a player's name must be one line of printable text")
    line = named.line()
    file = f"{line.game.name}.{'pdn' if line.game.name in PDN_GAME_TYPES else 'txt'}"
    return {"file": file, "text": transcript(line.game, GameRecord.so_far(line, named.names), 1)}


def _weights(archive: Archive, player: str, game: Game[Any]) -> Weights:
    """Unlike on the command line, a player is never a path."""
    if player == "start":
        return game.start_weights()
    if player == "tuned":
        return shipped_weights(game)
    if not player.startswith(RUN_PREFIX):
        raise unknown_name("player", player, ["start", "tuned", f"{RUN_PREFIX}NAME"])
    name = player.removeprefix(RUN_PREFIX)
    standing = archive.run(name).standing()
    if (tuned_for := playable(standing.config.table()["game"], f"the run {name}").name) != game.name:
        raise InputError(f"the run {name} holds weights for {tuned_for}, not for {game.name}")
    return standing.weights.weights


CALLS: dict[str, Call[Any]] = {
    "catalogue": Call(Question, catalogue),
    "engine": Call(Rules, engine, queue="compile"),
    "state": Call(GameSoFar, state),
    "reply": Call(AgentsTurn, reply, queue="search"),
    "save": Call(NamedGame, save),
}
