"""The endpoints of the pages that show runs, tournaments and their games."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field

from plytune.analysis.archive.contests import contest_page, contest_summary, crosstable_of
from plytune.analysis.archive.crosstable import Crosstable, round_crosstable
from plytune.analysis.archive.folders import Archive, NotFound
from plytune.analysis.archive.overview import findings, overview, run_summary
from plytune.analysis.archive.stored_games import move_figures, running, shown_game
from plytune.tuner.play.player_names import shipped_players
from plytune.tuner.store.reader import RunReader
from plytune.tuner.store.schema import Json, RoundKind
from plytune.web.endpoints import UNREADABLE, RequestBody, endpoint
from plytune.web.playing import RUN_PREFIX

Number = Annotated[int, Field(ge=0, lt=2**53)]


class Folder(RequestBody):
    folder: Annotated[str, Field(max_length=1000)]


class OneRound(Folder):
    """A page of one round's crosstable. In a contest, the number is that of a round robin, and the kind is ignored."""

    kind: Literal["generation", "checkpoint", "opponent", "mcts", "verdict"] = "generation"
    number: Number = 1
    page: Number = 0

    def crosstable(self, archive: Archive) -> Crosstable:
        folder = archive.folder(self.folder)
        if folder.kind() == "run":
            return round_crosstable(folder, RoundKind(self.kind), self.number)
        return crosstable_of(archive, folder, self.number)


class Pairing(OneRound):
    slots: tuple[Number, Number]


class OneGame(Folder):
    game: Number
    ply: Number = 0  # a long game comes in stretches, and this chooses one


def folders(archive: Archive, body: RequestBody) -> Json:
    """List the runs, and as tournaments all other folders. A damaged one is listed apart, and hides no other."""
    found: dict[str, list[Json]] = {"runs": [], "tournaments": [], "unreadable": []}
    for name in archive.names():
        try:
            folder = archive.folder(name)
            if folder.kind() == "run":
                with RunReader(folder) as reader:
                    found["runs"].append({"name": name} | run_summary(archive, reader))
            else:
                with folder.reading() as store:
                    found["tournaments"].append({"name": name} | contest_summary(store))
        except UNREADABLE as error:
            found["unreadable"].append({"name": name, "problem": str(error)})
    return found


def tournament(archive: Archive, body: Folder) -> Json:
    folder = archive.folder(body.folder)
    if folder.kind() == "run":
        raise NotFound(f"there is no tournament {body.folder!r} in the runs folder: that is a run")
    return contest_page(archive, folder)


def run(archive: Archive, body: Folder) -> Json:
    return overview(archive, archive.run(body.folder))


def diagnosis(archive: Archive, body: Folder) -> Json:
    found, outlook = findings(archive.run(body.folder))
    return {"findings": [finding._asdict() for finding in found], "outlook": outlook}


def crosstable(archive: Archive, body: OneRound) -> Json:
    return body.crosstable(archive).rows(body.page)


def pairing(archive: Archive, body: Pairing) -> Json:
    return body.crosstable(archive).between(*body.slots, body.page)


def replay(archive: Archive, body: OneGame) -> Json:
    folder = archive.folder(body.folder)
    stored, game, scene, line, plies, stretch, referee = shown_game(archive, folder, body.game, body.ply)
    record, positions, moves, is_run = stored.record, line.positions, line.moves, folder.kind() == "run"
    rules = (game or stored.game).rules
    with running(archive, game):
        start = rules.position_text(positions[0])
        first, last, logged = stretch[0], stretch[-1], rules.logged_moves(record.log)[1]
        texts = logged[len(logged) - plies :]  # a book's moves may come before the game's
        shown = scene.record(positions[first:last], moves[first:last]) | {
            "plies": plies,
            "first": first,
            "earlier": " ".join(texts[:first]),
            "frames": [scene.frame(positions, moves, ply) for ply in stretch],
            "figures": [info and move_figures(info, scene) for info in record.move_infos[first:last]],
            "start": "" if start == rules.position_text(rules.start()) else start,
        }
        if referee:
            judged = referee["judged"]
            frame = scene.frame(judged.positions, judged.moves, len(judged.moves))
            referee = referee | {"judged": {"moves": rules.move_texts(judged.variation), "frame": frame}}
    return shown | {
        "referee": referee,
        "kind": "run" if is_run else "tournament",
        "explores": stored.explores,
        "board": scene.board or scene.name,
        "transcript": rules.transcript_suffix,
        "rules": game and {"name": scene.name} | ({} if archive.is_own(game) else game.options()),
        "opponent": game and (RUN_PREFIX + body.folder if is_run else shipped_players(game)[0]),
        "names": record.names,
        "opening_plies": record.log.opening_plies,
        "winner": record.result,
        "seat": record.seat,
        "ending": record.ending_text,
        "round": {"kind": stored.round.kind, "number": stored.round.number} if is_run else None,
    }


QUICK: list[Callable[..., Json]] = [folders, tournament, run, crosstable, pairing, replay]
ROUTES = [*map(endpoint, QUICK), endpoint(diagnosis, "diagnosis")]
