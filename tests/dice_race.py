"""A race with a random set-up and a loaded die, for any number of players, in each language that rules may have.

In each of five rounds a player takes one step, or gambles on 0, 2 or 4 steps. Whoever gets furthest wins.
"""

from pathlib import Path

IN_PYTHON = """\
PLAYERS = SEATS

def start(random):
    bits = random.getrandbits(64)
    return tuple((bits >> 8 * seat) % 3 for seat in range(PLAYERS)), 0, False

def turn(position):
    return -1 if position[2] else position[1] % PLAYERS

def legal_moves(position):
    return [0, 2, 4] if position[2] else [1, 9]

def probability(position, outcome):
    return {0: 0.5, 2: 0.3, 4: 0.2}[outcome]

def play(position, move):
    places, turns, _ = position
    if move == 9:
        return places, turns, True
    return tuple(place + move * (seat == turns % PLAYERS) for seat, place in enumerate(places)), turns + 1, False

def result(position):
    places = position[0]
    if position[1] < 5 * PLAYERS:
        return None
    return places[0] if PLAYERS == 1 else places if PLAYERS > 2 else (places[0] > places[1]) - (places[0] < places[1])

def score(position):
    return position[0][0]

def features(position, seat):
    return {"place": position[0][seat], "gamble": int(position[2] and position[1] % PLAYERS == seat)}

def cells(position, seat):
    return [position[0][(seat + step) % PLAYERS] for step in range(PLAYERS)]

def tables(position, seat):
    return {"odd": [position[0][seat] % 2]}

def key(position):
    return sum(place << 8 * seat for seat, place in enumerate(position[0])) << 8 | position[1] << 1 | position[2]
"""
IN_C = """\
#include "plytune.h"
#define PLYTUNE_PLAYERS SEATS /* in the race */
struct Position { int places[PLYTUNE_PLAYERS], turns, is_rolling; };
size_t plytune_position_size(void) { return sizeof(Position); }
void plytune_start(Position *at) {}
void plytune_set_up(Position *at, uint64_t bits) {
    for (int seat = 0; seat < SEATS; seat++) at->places[seat] = (bits >> 8 * seat) % 3;
}
int plytune_turn(const Position *at) { return at->is_rolling ? PLYTUNE_CHANCE : at->turns % SEATS; }
int plytune_legal_moves(const Position *at, int64_t *moves) {
    moves[0] = at->is_rolling ? 0 : 1, moves[1] = at->is_rolling ? 2 : 9, moves[2] = 4;
    return 2 + at->is_rolling;
}
double plytune_probability(const Position *at, int64_t steps) { return steps == 0 ? 0.5 : steps == 2 ? 0.3 : 0.2; }
void plytune_play(Position *at, int64_t move) {
    at->is_rolling = move == 9;
    if (move != 9) at->places[at->turns++ % SEATS] += move;
}
#if SEATS == 2
int outcome(const int *places) { return (places[0] > places[1]) - (places[0] < places[1]); }
#else
int outcome(const int *places) { return 0; }
double plytune_score(const Position *at, int seat) { return at->places[seat]; }
#endif
int plytune_result(const Position *at) { return at->turns < 5 * SEATS ? PLYTUNE_PLAYING : outcome(at->places); }
const char *plytune_weights(void) { return "place gamble"; }
double plytune_evaluate_for(const Position *at, const double *weights, int seat) {
    return weights[0] * at->places[seat] + weights[1] * (at->is_rolling && at->turns % SEATS == seat);
}
void plytune_cells_for(const Position *at, uint8_t *cells, int seat) {
    for (int step = 0; step < SEATS; step++) cells[step] = at->places[(seat + step) % SEATS];
}
int plytune_entries_for(const Position *at, int64_t *entries, int seat) {
    entries[0] = at->places[seat] % 2;
    return 1;
}
uint64_t plytune_key(const Position *at) {
    uint64_t key = 0;
    for (int seat = 0; seat < SEATS; seat++) key += (uint64_t)at->places[seat] << 8 * seat;
    return key << 8 | at->turns << 1 | at->is_rolling;
}
"""
IN_RUST = """\
const PLYTUNE_PLAYERS: usize = SEATS;
#[repr(C)] pub struct Position { places: [u64; PLYTUNE_PLAYERS], turns: usize, is_rolling: bool }
#[no_mangle] pub extern "C" fn plytune_position_size() -> usize { std::mem::size_of::<Position>() }
#[no_mangle] pub extern "C" fn plytune_start(_: &mut Position) {}
#[no_mangle] pub extern "C" fn plytune_set_up(at: &mut Position, bits: u64) {
    for seat in 0..SEATS { at.places[seat] = (bits >> 8 * seat) % 3 }
}
#[no_mangle] pub extern "C" fn plytune_turn(at: &Position) -> i32 {
    if at.is_rolling { -1 } else { (at.turns % SEATS) as i32 }
}
#[no_mangle] pub extern "C" fn plytune_legal_moves(at: &Position, moves: &mut [i64; 3]) -> i32 {
    *moves = if at.is_rolling { [0, 2, 4] } else { [1, 9, 0] };
    2 + at.is_rolling as i32
}
#[no_mangle] pub extern "C" fn plytune_probability(_: &Position, outcome: i64) -> f64 {
    [0.5, 0.3, 0.2][outcome as usize / 2]
}
#[no_mangle] pub extern "C" fn plytune_play(at: &mut Position, step: i64) {
    at.is_rolling = step == 9;
    if step != 9 { at.places[at.turns % SEATS] += step as u64; at.turns += 1 }
}
#[no_mangle] pub extern "C" fn plytune_result(at: &Position) -> i32 { if at.turns < 5 * SEATS { 2 } else { 0 } }
#[no_mangle] pub extern "C" fn plytune_score(at: &Position, seat: i32) -> f64 { at.places[seat as usize] as f64 }
#[no_mangle] pub extern "C" fn plytune_weights() -> *const u8 { b"place gamble\\0".as_ptr() }
#[no_mangle] pub extern "C" fn plytune_evaluate_for(at: &Position, weights: &[f64; 2], seat: i32) -> f64 {
    let gambles = at.is_rolling && at.turns % SEATS == seat as usize;
    weights[0] * at.places[seat as usize] as f64 + weights[1] * gambles as i32 as f64
}
#[no_mangle] pub extern "C" fn plytune_cells_for(at: &Position, cells: &mut [u8; SEATS], seat: i32) {
    for step in 0..SEATS { cells[step] = at.places[(seat as usize + step) % SEATS] as u8 }
}
#[no_mangle] pub extern "C" fn plytune_entries_for(at: &Position, entries: &mut [i64; 1], seat: i32) -> i32 {
    entries[0] = at.places[seat as usize] as i64 % 2;
    1
}
#[no_mangle] pub extern "C" fn plytune_key(at: &Position) -> u64 {
    (0..SEATS).map(|seat| at.places[seat] << 8 * seat).sum::<u64>() << 8 | (at.turns as u64) << 1 | at.is_rolling as u64
}
"""
SOURCES = {".py": IN_PYTHON, ".c": IN_C, ".cpp": IN_C, ".rs": IN_RUST}


def race(file: Path, players, old="", new="", extra=""):
    """Returns the config. `new` replaces `old` in the rules, and `extra` follows them."""
    source = SOURCES[file.suffix]
    assert old in source
    file.write_text((source.replace(old, new) + extra).replace("SEATS", str(players)))
    return {
        "game": {"name": "python" if file.suffix == ".py" else "native", "file": file},
        "search": {"depth": 2},
        "match": {"opening_plies": 0},
        "optimizer": {"name": "auto"},
        "verdict": {"opening_plies": 0, "pairs": 20, "checkpoints": 0, "mcts_pairs": 0},
        "weights": {"place": {"start": 10, "step": 3}, "gamble": {"start": 10, "step": 3}},
        "tables": {"odd": {"shape": [2]}, "pairs": {"cells": players, "states": 23}},
    }
