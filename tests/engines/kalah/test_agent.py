import io
import random
import re

import pytest

from plytune.engines.game.game import BuiltIn
from plytune.engines.kalah.game import Kalah
from plytune.engines.kalah.protocol import KalahAgent, agent_search
from plytune.engines.kernels.interface import final_margin, play
from plytune.engines.registry import make_game
from plytune.engines.search.searcher import SearchSettings, value_text
from support import random_weights

GAME = make_game("kalah")
WEIGHTS = random_weights(GAME, seed=1)


@pytest.fixture
def talk(monkeypatch, capsys):
    """Gives an agent these lines. Returns its stdout and stderr."""

    def run(player, lines, game=GAME, depth=3, **options):
        data = b"".join(line if isinstance(line, bytes) else f"{line}\n".encode() for line in lines)
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        KalahAgent(game.rules, game.new_engine(WEIGHTS, agent_search(depth)), player, **options).run("Tester")
        return capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("player", "game"), [(1, GAME), (2, GAME), (2, BuiltIn(Kalah(4, 3, "empty_capture")).composed())]
)
def test_a_whole_game_shows_every_board_and_every_minimax_value(talk, player, game):
    minimax = game.new_engine(WEIGHTS, SearchSettings(depth=6, pruning=False, table=False, deepening=False))
    rng, position = random.Random(player), game.rules.start()
    lines, answers, shown = [], [], [game.rules.diagram(position)]
    while moves := game.rules.moves(position):
        if position.turn == player - 1:
            thought = minimax.think(position, every_move=True)
            move = thought.move
            lines.append("move")
            answers.append(game.rules.move_text(position, move))
            values = sorted(thought.values.items())
            shown += [f"  pit {game.rules.move_text(position, pit)}: {value_text(value)}\n" for pit, value in values]
            shown.append(f"I choose pit {answers[-1]} ")
        else:
            move = rng.choice(moves)
            lines.append(f"opponent {game.rules.move_text(position, move)}")
        position = play(position, move)
        shown.append(game.rules.diagram(position))

    out, err = talk(player, [*lines, "move", "opponent 0"], game, depth=6)
    assert out.splitlines() == answers
    for text in shown:
        assert text in err
        err = err.partition(text)[2]
    margin = final_margin(position) * (-1 if position.turn else 1)
    assert (f"Player {1 if margin > 0 else 2} wins by {abs(margin)}" if margin else "a draw") in err
    assert err.count("the game is over") == 2


def test_the_opponent_may_move_several_times_running(talk):
    out, err = talk(2, ["opponent 2", "opponent 5", "move"])
    assert 7 <= int(out) <= 12
    assert "Ignored" not in err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("move", "it is the opponent's turn"),
        ("opponent 2", "illegal. The opponent may sow 0, 1, 3, 4, 5"),
        ("opponent 6", "illegal"),
        ("opponent 8", "illegal"),
        ("opponent -1", "illegal"),
        ("opponent three", "illegal"),
        ("opponent", "expected move, opponent N or quit"),
        ("move 3", "expected move"),
        ("", "expected move"),
        (b"\xff\xfe\x00\n", "expected move"),
    ],
)
def test_a_bad_line_gets_a_message_and_changes_nothing(talk, line, message):
    def untimed(text):
        return [re.sub(r"\d+ ms", "", line) for line in text.splitlines()]

    clean = talk(2, ["opponent 2", "opponent 5", "move"])
    out, err = talk(2, ["opponent 2", line, "opponent 5", "move"])
    [complaint] = [line for line in untimed(err) if line.startswith("Ignored")]
    assert message in complaint
    assert out == clean.out
    assert [line for line in untimed(err) if line != complaint] == untimed(clean.err)


def test_the_opponent_cannot_move_in_the_agents_turn(talk):
    out, err = talk(1, ["opponent 7", "move"])
    assert "it is my turn" in err
    assert out == talk(1, ["move"]).out


def test_quit_ends_it_and_spacing_and_case_do_not_matter(talk):
    assert talk(1, ["quit", "move"]).out == ""
    assert talk(1, [b"\xef\xbb\xbf MOVE \r\n"]).out == talk(1, [b"move"]).out != ""


def test_a_flag_puts_everything_on_stdout(talk):
    apart, together = talk(1, ["move"]), talk(1, ["move"], all_on_stdout=True)
    assert together.err == ""
    assert len(together.out.splitlines()) == len(apart.err.splitlines()) + 1
    assert apart.out.strip() in together.out.splitlines()
