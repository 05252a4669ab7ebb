"""The search, the learner, an exported agent and a C header give each position the same value."""

import json
import random
import subprocess
import sys

import numpy as np
import pytest

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.game.transcript import GameLog
from plytune.engines.kernels.interface import MAX_ENTRIES, evaluate, is_calm, is_drawn, phase, play, table_entries
from plytune.engines.kernels.move_log import MAX_MOVE_BYTES, VALUE_BYTES, write_moves
from plytune.engines.registry import GAMES, agent_protocols, make_game
from plytune.engines.search.searcher import SearchSettings
from plytune.tuner.config.loading import load_config
from plytune.tuner.export.formats import export
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.optimizers.learner_steps import value_of
from plytune.tuner.play.arena import Arena
from plytune.tuner.play.positions import read_positions
from plytune.tuner.support.games import GAME_ROW
from support import random_tables, random_weights

AGENT_VALUES = """
import json, runpy, sys
agent = runpy.run_path(sys.argv[1])
engine = agent.get("ENGINE") or agent["new_agent"](1).engine
positions = [agent[sys.argv[2]](*fields) for fields in json.load(sys.stdin)]
print(json.dumps([agent["static_value"](engine.searcher, position) / agent["SCALE"] for position in positions]))
"""
C_VALUES = """
#include <stdio.h>
#include "weights.h"
int main(void) {
    int32_t entries[MAX_ENTRIES];
    int count, phase;
    while (scanf("%d %d", &phase, &count) == 2) {
        for (int place = 0; place < count; place++) if (scanf("%d", &entries[place]) != 1) return 1;
        printf("%lld\\n", (long long) TABLES_VALUE(entries, count, phase));
    }
    return 0;
}
"""


def random_games(game, count):
    """The moves of random games, and their `count` calm positions: a learner looks at no others."""
    chance, lines, calm = random.Random(1), [], []
    while len(calm) < count:
        position, line = game.rules.start(), []
        while (
            len(line) < 200 and len(calm) < count and not is_drawn(position) and (moves := game.rules.moves(position))
        ):
            calm += [position] * bool(is_calm(position))
            line.append(chance.choice(moves))
            position = play(position, line[-1])
        lines.append(line)
    return lines, calm


def learners_values(file, lines, count, folder):
    (start := folder / "start.json").write_text(file.json())
    settings = {
        "game": {"name": file.game.name},
        "optimizer": {"name": "learn", "rate": 1e-12},  # so that studying leaves the weights as they are
        "weights": {name: {"start": value} for name, value in file.weights.items()},
        "tables": {name: {"start": str(start)} for name in file.tables},
    }
    config, games, logs = load_config(settings), np.zeros(len(lines), GAME_ROW), []
    games["plies"] = list(map(len, lines))
    for line in lines:
        log = [0] * len(line) * MAX_MOVE_BYTES
        moves = bytes(log[: write_moves(line, len(line), log, 0)])
        logs.append(GameLog(moves, values=bytes(VALUE_BYTES * len(line))))
    learner = config.optimizer.build(config.space, 1)
    learner.train(lambda: read_positions(Arena.default(file.game), config.space, games, logs))
    return [value_of(learner.model, slot) for slot in range(count)]


def agents_values(file, positions, folder):
    (path := folder / "entry.py").write_text(export(file, "agent"), "utf-8")
    command = [sys.executable, "-I", "-S", "-c", AGENT_VALUES, path, type(positions[0]).__name__]
    return json.loads(subprocess.check_output(command, input=json.dumps(positions), text=True))


def headers_values(file, positions, folder):
    """What the tables give the player to move, in thousandths."""
    (folder / "weights.h").write_text(export(file, "c"))
    (folder / "main.c").write_text(C_VALUES)
    names = [f"-DMAX_ENTRIES={MAX_ENTRIES}", f"-DTABLES_VALUE={file.game.name}_tables_value"]
    subprocess.run(["cc", "-std=c99", "-Wall", "-Wextra", "-Werror", *names, "main.c"], cwd=folder, check=True)
    entries, rows = [0] * MAX_ENTRIES, []
    for position in positions:
        count = table_entries(position, entries)
        rows.append(" ".join(map(str, [phase(position), count, *entries[:count]])))
    return list(map(int, subprocess.check_output([folder / "a.out"], input="\n".join(rows), text=True).split()))


@pytest.mark.parametrize("count", [600, pytest.param(10_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", GAMES)
def test_every_form_of_an_evaluation_gives_the_same_value(name, count, tmp_path):
    game = make_game(name)
    file = WeightsFile(game, random_weights(game, 1) | {"noise": 0}, tables=random_tables(game, 2))
    lines, positions = random_games(game, count)
    engine = game.new_engine(file.with_tables, SearchSettings())
    values = [engine.static_value(position) for position in positions]
    signs = np.array([-1 if position.turn else 1 for position in positions])
    assert len(set(values)) > count / 2

    terms = game.evaluation.scaled(file.weights)
    of_terms = np.array([evaluate(position, terms.row()) for position in positions])
    assert ((of_terms + signs * headers_values(file, positions, tmp_path)) / SCALE).tolist() == values
    assert (signs * learners_values(file, lines, count, tmp_path)).tolist() == pytest.approx(values, abs=0.02)
    if name in agent_protocols():
        assert agents_values(file, positions, tmp_path) == values
