"""A UCI engine in the shell, which starts at once and plays the moves that it is given."""

from pathlib import Path

ITALIAN = "e2e4 e7e5 g1f3 b8c6 f1c4 f8c5 d2d3 d7d6 c2c3 g8f6"
SOURCE = """#!/bin/sh
{first}
while read -r line; do
  echo "$line" >> "{log}"
  case $line in
    uci) echo "option name Bonus type spin default 5 min 0 max 10"; echo uciok ;;
    isready) echo readyok ;;
    position*) case $line in *moves*) set -- ${{line#* moves}}; ply=$# ;; *) ply=0 ;; esac
      case $line in *"a2a3 h7h6"*) in_game= ;; *) in_game=1 ;; esac ;;
    go*) [ "$in_game" ] && {{ {each_move}; }}
      set -- {scores}; shift $((ply % $#)); echo "info depth $((ply + 1)) score $1 nodes 70" | tr _ ' '
      set -- {moves}; shift $((ply % $#)); echo "bestmove $1" ;;
    quit) exit ;;
  esac
done
"""


def scripted_engine(path, moves=ITALIAN, scores="cp_20", first=":", each_move=":"):
    """Write the engine, and return its name as a player. It logs what it is told in PATH.log.

    It has a move and a score for each ply. It runs the commands `first` as it starts, and `each_move` before a move.
    """
    file = Path(path)
    file.parent.mkdir(exist_ok=True)
    log = f"{file.absolute()}.log"
    file.write_text(SOURCE.format(first=first, log=log, each_move=each_move, scores=scores, moves=moves))
    file.chmod(0o755)
    return f"uci:./{path}"


def short_match(plies=8, pairs=1):
    """The options of a match from the start position."""
    settings = f"--set=match.max_plies={plies}", "--set=match.opening_plies=0"
    return *settings, f"--pairs={pairs}", "--workers=1", "--out=out", "--json"
