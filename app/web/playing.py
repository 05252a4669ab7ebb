"""The endpoints of the play page. Each request holds the whole game, so none depends on an earlier one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from pydantic import Field

from plytune.analysis.archive.folders import Archive
from plytune.engines.evaluation.terms import NamedWeights
from plytune.engines.game.game import Game
from plytune.engines.game.history import GameHistory
from plytune.engines.game.scene import LastTurn, Scene
from plytune.engines.kernels.interface import seat_of
from plytune.engines.registry import GAMES, make_game
from plytune.engines.search.searcher import MAX_DEPTH, SearchSettings, is_decided, value_text
from plytune.engines.support.errors import InputError, unknown_name
from plytune.tuner.play.explanation import STRENGTHS, prepare, reply_to, search_at
from plytune.tuner.play.player_names import learned_weights, shipped_players
from plytune.tuner.play.record import line_transcript
from plytune.tuner.store.schema import Json
from plytune.tuner.support.numbers import tidy
from plytune.web.endpoints import RequestBody, endpoint
from plytune.web.lines import followed_line

RUN_PREFIX = "run:"
USUAL_STRENGTH, CHANCE_STRENGTH = "club", "beginner"  # chance makes each ply of a search cost much more
MOST_PLIES = 20_000
Seed = Annotated[int, Field(ge=0, lt=2**53)]
Text = Annotated[str, Field(max_length=500)]


class NamedRules(RequestBody):
    game: Text
    options: dict[Text, int | Text] = Field(default_factory=dict)

    def make_game(self, archive: Archive) -> Game:
        if self.game in archive.own_games and not self.options:
            return archive.own_games[self.game].game
        if self.game not in GAMES:
            raise unknown_name("game", self.game, [*GAMES, *archive.own_games])
        known = make_game(self.game).options()
        unknown = self.options.keys() - known.keys()
        if unknown:
            raise unknown_name(f"{self.game} option", min(unknown), known)
        archive.playable(self.options | {"name": self.game}, "the request")
        return make_game(self.game, self.options)


class GameSoFar(NamedRules):
    start: Text = ""
    moves: Annotated[tuple[Annotated[str, Field(max_length=60)], ...], Field(max_length=MOST_PLIES)] = ()
    dice: Seed = 1  # of chance, and of a random set-up

    @contextmanager
    def playing(self, archive: Archive) -> Iterator[tuple[Game, GameHistory]]:
        game = self.make_game(archive)
        with archive.running(game), followed_line(game.rules, self.start, self.moves, self.dice) as line:
            yield game, line


class AgentTurn(GameSoFar):
    player: Text  # start, tuned, learned or run:NAME
    strength: Text
    seed: Seed = 1
    before: tuple[Text, float] | None = None


class Attempt(GameSoFar):
    path: Annotated[tuple[Text, ...], Field(min_length=1, max_length=100)]  # the spots that a person has clicked


class Level(NamedRules):
    strength: Text


class NamedGame(GameSoFar):
    names: tuple[Text, ...]


def scene_of(game: Game) -> Scene:
    scene = game.rules.scene()
    if scene is None:
        raise InputError(f"the browser cannot draw {game.name}")
    return scene


def catalogue(archive: Archive, body: RequestBody) -> Json:
    own = [config.game for config in archive.own_games.values()]
    games = [_catalogue_entry(archive, game) for game in [*own, *map(make_game, GAMES)] if game.rules.scene()]
    limits = {
        name: f"depth {search.depth}" if search.depth < MAX_DEPTH else f"{search.time_ms / 1000:g} s"
        for name, search in STRENGTHS.items()
    }
    return {"games": games, "strengths": limits}


def _catalogue_entry(archive: Archive, game: Game) -> Json:
    scene = scene_of(game)
    return {
        "strength": CHANCE_STRENGTH if game.rules.has_chance() else USUAL_STRENGTH,
        "name": scene.name,
        "title": scene.title,
        "sides": scene.sides,
        "help": scene.how_to_play,
        "board": scene.board or scene.name,
        "players": shipped_players(game),
        "options": {} if archive.is_own(game) else game.options(),
        "choices": scene.option_choices,
    }


def engine(archive: Archive, body: NamedRules) -> Json:
    game = body.make_game(archive)
    with archive.running(game):
        prepare(game)
    return {}


def tables(archive: Archive, body: Level) -> Json:
    """Whether a reply at this strength has to wait until endgame tables are built."""
    game = body.make_game(archive)
    size, endgames = _search(body.strength, game).endgames, game.rules.endgame_tables()
    return {"missing": bool(size and endgames and not endgames.is_built(size))}


def state(archive: Archive, body: GameSoFar) -> Json:
    with body.playing(archive) as (game, line):
        return scene_of(game).state(line)


def objection(archive: Archive, body: Attempt) -> Json:
    with body.playing(archive) as (game, line):
        return {"reason": "" if line.over else scene_of(game).objection(line.present, list(body.path))}


def reply(archive: Archive, body: AgentTurn) -> Json:
    with body.playing(archive) as (game, line):
        return _explained_move(archive, body, game, line)


def _search(strength: str, game: Game) -> SearchSettings:
    if strength not in STRENGTHS:
        raise unknown_name("strength", strength, STRENGTHS)
    return search_at(strength, game)


def _explained_move(archive: Archive, body: AgentTurn, game: Game, line: GameHistory) -> Json:
    search = _search(body.strength, game)
    found = reply_to(game, line, _weights(archive, body.player, game), search, body.seed)
    result, unit = found.result, max(abs(found.shares[0].weight or 0), 1)
    before = body.before and LastTurn(*body.before)
    return {
        "move": game.rules.move_text(line.present, found.move),
        "side": seat_of(line.present),
        "comment": scene_of(game).comment(line, found.move, result.value, unit, body.seed, before),
        "value": result.value,
        "search": {name: value for name, value in asdict(result).items() if name not in ("move", "value", "values")},
        "values": [
            {
                "move": game.rules.move_text(line.present, move),
                "name": game.rules.move_name(line.present, move),
                "value": value,
                "decided": value_text(value) if is_decided(value) else None,
            }
            for move, value in result.values.items()
        ],
        "shares": [
            {"name": term.name, "meaning": term.meaning, "weight": weight and tidy(weight), "value": tidy(value)}
            for term, weight, value in found.shares
        ],
        "spots": {spot: tidy(value, 1) for spot, value in found.spots.items()},
    }


def save(archive: Archive, body: NamedGame) -> Json:
    if not "".join(body.names).isprintable():
        raise InputError("a player's name must be one line of printable text")
    with body.playing(archive) as (game, line):
        if len(body.names) != game.rules.players:
            raise InputError(f"names must have {game.rules.players} entries, one for each seat")
        text = line_transcript(game, line, body.names)
    return {"file": f"{game.label}.{game.rules.transcript_suffix}", "text": text}


def _weights(archive: Archive, player: str, game: Game) -> NamedWeights:
    """The weights of start, tuned, learned or run:NAME. Unlike on the command line, a player is never a path."""
    if player == "start":
        own = (config.start.with_tables for config in archive.own_games.values() if config.game == game)
        return next(own, game.evaluation.start_weights())
    if player == "tuned":
        return game.evaluation.tuned_weights()
    if player == "learned":
        return learned_weights(game).with_tables
    if not player.startswith(RUN_PREFIX):
        raise unknown_name("player", player, [*reversed(shipped_players(game)), f"{RUN_PREFIX}NAME"])
    name = player.removeprefix(RUN_PREFIX)
    state = archive.run(name).state()
    tuned_for = archive.playable(state.settings.table()["game"], f"the run {name}").label
    if tuned_for != game.label:
        raise InputError(f"the run {name} holds weights for {tuned_for}, not for {game.label}")
    file = state.weights
    return (file.for_game(game, Path(name)) if archive.is_own(game) else file).with_tables


QUICK: list[Callable[..., Json]] = [catalogue, state, objection, tables, save]
ROUTES = [*map(endpoint, QUICK), endpoint(engine, queue="compile"), endpoint(reply, queue="search")]
