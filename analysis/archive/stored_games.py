"""One game of any folder, with all that a replay shows."""

from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from threading import Lock
from typing import Any, NamedTuple

from plytune.analysis.archive.folders import Archive, NotFound
from plytune.analysis.replay import MAX_REPLAYS, Replay, read_replays
from plytune.engines.evaluation.terms import SCALE
from plytune.engines.game.game import Game
from plytune.engines.game.history import GameHistory, Variation
from plytune.engines.game.move_info import MoveInfo
from plytune.engines.game.our_search import OurSearch
from plytune.engines.game.rules import Rules
from plytune.engines.game.scene import Scene
from plytune.engines.game.transcript import GameLog
from plytune.engines.search.endings import CAP, DRAW_RULE, REPETITION
from plytune.engines.support.errors import InputError
from plytune.tuner.config.model import Settings
from plytune.tuner.play.explanation import judged_moves, term_values
from plytune.tuner.play.record import GameRecord
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.store import Store
from plytune.tuner.support.games import JUDGED
from plytune.tuner.support.numbers import tidy

STRETCH = 500  # plies of a game that are shown at a time
CAUSES = {REPETITION: "A position arose for the third time", DRAW_RULE: "A draw rule ended the game"}
NOT_SERVED = (
    "These games have rules or terms from outside plytune, and the server never runs their code unless you name "
    "their config: `plytune serve CONFIG`."
)
NO_BOARD = "The browser has no board for these games."

_following = Lock()


class ShownGame(NamedTuple):
    replay: Replay
    game: Game | None  # unless it can only be replayed
    scene: Scene
    line: GameHistory  # at least to the end of the stretch
    plies: int  # of the whole game
    stretch: range  # the plies whose positions are shown
    referee: dict[str, Any] | None


def games_on_page(archive: Archive, store: Store, settings: Settings) -> dict[str, Any]:
    """Why a folder's games cannot be replayed, if so, and the kind of file that has them all, if one can."""
    return {
        "replay_obstacle": _replay_obstacle(archive, settings.game),
        "transcript": settings.game.rules.transcript_suffix if 0 < store.last_game() <= MAX_REPLAYS else None,
    }


def _replay_obstacle(archive: Archive, game: Game) -> str:
    if game.rules.replay_scene() or archive.rules_on_page(_game_table(game))["playable"]:
        return ""
    return NOT_SERVED if isinstance(game.chooser, OurSearch) else NO_BOARD


def _game_table(game: Game) -> dict[str, Any]:
    return {"name": game.name} | game.options()


def shown_game(archive: Archive, folder: Folder, number: int, ply: int = 0) -> ShownGame:
    """A game, as far as the stretch of it that has this ply."""
    with folder.reading() as store:
        settings = store.settings()
        if not store.game_count(number, number):
            raise NotFound(f"{folder.path.name} has no game {number:,}: it has {store.game_count():,}")
        (replay,) = read_replays(store, settings, number, number)
    if obstacle := _replay_obstacle(archive, replay.game):
        raise InputError(obstacle)
    scene = replay.game.rules.replay_scene()
    game = None if scene else archive.playable(_game_table(replay.game), folder.path.name)
    rules, record = (game or replay.game).rules, replay.record
    with running(archive, game):
        is_judged = game is not None and record.ending in JUDGED  # the referee's view takes the game's evaluation
        plies = len(_followed(rules, record.log)[0].moves)
        first = max(min(ply, plies) - 1, 0) // STRETCH * STRETCH
        last = min(first + STRETCH, plies)
        line = _checked_line(rules, record.log, number, plies if is_judged else last)
        referee = _referee_view(game, settings, line, record) if game and is_judged else None
        scene = scene or rules.scene()
    if scene is None:
        raise InputError(NO_BOARD)
    return ShownGame(replay, game, scene, line, plies, range(first, last + 1), referee)


def running(archive: Archive, game: Game | None) -> AbstractContextManager[None]:
    """The context in which to call the rules of a game that is shown."""
    return archive.running(game) if game else nullcontext()


def move_figures(info: MoveInfo, scene: Scene) -> dict[str, Any]:
    """What a player reported with its move. In a game for two, a score or a mate is for the side that starts."""
    sign = -1 if len(scene.sides) == 2 and info.seat else 1
    return {
        "score": None if info.score is None else sign * info.score / scene.score_unit,
        "mate": None if info.mate is None else {"plies": abs(info.mate), "sign": sign if info.mate > 0 else -sign},
        "depth": info.depth,
        "nodes": info.nodes,
        "time_ms": info.time_ms,
    }


@lru_cache(maxsize=2)
def _followed(rules: Rules[Any], log: GameLog) -> tuple[Variation, GameHistory]:
    """A stored game's moves, and the game as far as they have been played out."""
    (stored,) = rules.own_variations([log])
    return stored, rules.new_history(stored.start)


def _checked_line(rules: Rules[Any], log: GameLog, number: int, plies: int) -> GameHistory:
    """The game up to at least this ply. A long one is played out only as far as it is looked at."""
    with _following:
        stored, line = _followed(rules, log)
        for move in stored.moves[len(line.moves) : plies]:
            if move not in rules.moves(line.present):
                ply = len(line.moves) + 1
                raise InputError(f"the store is damaged: ply {ply} of game {number:,} is not a legal move")
            line.add(move)
    return line


def _referee_view(game: Game, settings: Settings, line: GameHistory, record: GameRecord) -> dict[str, Any]:
    """Why the referee was asked, the position that it judged, and what it counted there, for the side that starts."""
    ending = line.ending if line.over else CAP
    referee, judged = settings.referee, game.rules.new_history(line.present)
    for move in judged_moves(game, settings.random_arena.conditions, line.present) if ending != DRAW_RULE else ():
        judged.add(move)

    def counted(position: Any, weights: dict[str, float]) -> list[dict[str, Any]]:
        values = term_values(game, position, weights)
        return [
            {
                "name": term.name,
                "meaning": term.meaning,
                "weight": weights[term.name],
                "amount": tidy(values[term.name] / weights[term.name], 2),
                "value": tidy(values[term.name]),
            }
            for term in game.evaluation.terms
            if weights.get(term.name)
        ]

    return {
        "cause": CAUSES.get(ending, "The game reached its cap of plies"),
        "view": record.value("view") / SCALE,
        "margin": referee.margin,
        "tiebreak": record.value("tiebreak") / SCALE,
        "tiebreak_margin": referee.tiebreak_margin,
        "judged": judged,
        "counted": counted(judged.present, referee.weights),
        "tiebreak_counted": counted(line.present, referee.tiebreak_weights),
    }
