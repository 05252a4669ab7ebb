"""Which weights earned a run's gain: the result plays itself with one weight put back to its start."""

from dataclasses import asdict, fields, replace

import numpy as np

from plytune.engines.support.errors import InputError, check_range, log
from plytune.tuner.config.loading import load_config
from plytune.tuner.config.model import Config, Settings
from plytune.tuner.play.matches import MAX_PAIRS, fresh_match
from plytune.tuner.play.pool import GamePool
from plytune.tuner.play.rounds import play_round
from plytune.tuner.play.scoring import verified_score
from plytune.tuner.stats.score import BaseScore
from plytune.tuner.store.run_folder import RunFolder
from plytune.tuner.store.schema import Json
from plytune.tuner.store.signatures import change_since
from plytune.tuner.store.state import read_state, stored_credit
from plytune.tuner.store.store import Store
from plytune.tuner.support.progress import Progress, Status, silent
from plytune.tuner.support.schedule import Stream


def measure_credit(
    folder: RunFolder, pairs: int, workers: int, progress: Progress = silent, game: str | None = None
) -> dict[str, BaseScore]:
    """Measure each weight's credit, and store it. A stored score with as many pairs is not measured again."""
    check_range("the number of pairs", pairs, 1, MAX_PAIRS)
    folder.final_score()  # refuses an unfinished run
    with folder.writing() as store, GamePool(workers) as pool:
        state = read_state(store)
        config, space, result = _playable(folder, store, game), state.settings.space, np.array(state.genes)
        if change_since(store.metadata("signature"), config.game):
            log.warning("The engine has changed since this run. The credit is measured with the present one.")
        stored = stored_credit(store, state.stage).items()
        scores = {name: asdict(score) for name, score in stored if score.pairs + score.repeated_pairs == pairs}
        moved = np.flatnonzero(result != space.start).tolist()
        missing = [gene for gene in moved if space.names[gene] not in scores]

        arena, seed = config.measuring_arena, config.plan.seed
        done = 0
        for gene in missing:
            name, without = space.names[gene], result.copy()
            without[gene] = space.start[gene]
            # Openings of its own: on shared ones, the result's luck would shift every weight's figure alike.
            games = fresh_match(arena, seed, gene, pairs, stream=Stream.CREDIT)
            entries = state.snapshot and state.snapshot.entries
            players = config.players(np.array([result, without]), entries, config.verdict_search)
            for played in play_round(pool, arena, players, games):
                done += len(played.places)
                progress(Status(name, done, len(missing) * len(games), done))
            scores[name] = asdict(verified_score(games, arena, players, space, pool))
            store.set_metadata({f"credit {state.stage}": scores})
        return stored_credit(store, state.stage)


def _playable(folder: RunFolder, store: Store, game: str | None) -> Config:
    """The run's config, with a user's game taken from the config `game`: only `resume` and `rerun` run stored code."""
    stored = read_state(store).settings
    if stored.game.is_built_in:
        return folder.playable_config(store)
    if game is None:
        raise InputError("this plays games with your own code, so name its config: --game CONFIG")
    named = load_config(game, _conditions(folder, stored))
    if list(named.weights) != list(stored.weights):
        raise InputError(f"{game} does not have the weights of the run: {', '.join(stored.weights)}")
    if named.game.evaluation.tables != stored.game.evaluation.tables:
        raise InputError(f"{game} does not have the tables of the run: {', '.join(stored.tables) or 'none'}")
    named.game.check_ready()
    return replace(named, **{key.name: getattr(stored, key.name) for key in fields(Settings) if key.name != "game"})


def _conditions(folder: RunFolder, stored: Settings) -> Json:
    """The changes that give a config the run's own options of the rules and its book. None of them names code."""
    section, match = stored.game.options(), stored.match
    # The options of a user's rules have a table of their own, and those of built-in rules are keys of [game].
    keys = ["options"] if "options" in section else list(stored.game.rules.options())
    return {
        "game": {key: value for key, value in section.items() if key in keys},
        "match": {"book": match.book and str(folder.path / match.book), "book_plies": match.book_plies},
        "seed": stored.plan.seed,  # which samples a large book
    }
