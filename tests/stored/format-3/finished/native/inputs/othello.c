/* Othello, with nothing but its rules. plytune builds this file, and learns what the patterns on the board are worth. */

#include <stdio.h>
#include <string.h>

#include "plytune.h"

/* A border around the board ends every line, so no step needs a test of its row and column. */
enum { EMPTY, MINE, THEIRS, BORDER };
enum { WIDTH = 10, PASS = 64 };
static const int DIRECTIONS[8] = {-WIDTH - 1, -WIDTH, -WIDTH + 1, -1, 1, WIDTH - 1, WIDTH, WIDTH + 1};

struct Position {
    uint8_t board[WIDTH * WIDTH]; /* as the player to move sees it */
    int turn;
};

/* A move is a square, numbered row by row from 0 to 63. This is its place on the board. */
static int place_of(int square) { return (square / 8 + 1) * WIDTH + square % 8 + 1; }

size_t plytune_position_size(void) { return sizeof(Position); }

void plytune_start(Position *position) {
    memset(position->board, BORDER, sizeof position->board);
    for (int square = 0; square < 64; square++) position->board[place_of(square)] = EMPTY;
    position->board[place_of(28)] = position->board[place_of(35)] = MINE;
    position->board[place_of(27)] = position->board[place_of(36)] = THEIRS;
}

int plytune_turn(const Position *position) { return position->turn; }

/* How many discs a move to this place turns over in one direction. */
static int flipped(const uint8_t *board, int place, int step, int mover) {
    int count = 0;
    for (place += step; board[place] == MINE + THEIRS - mover; place += step) count++;
    return board[place] == mover ? count : 0;
}

static int is_legal(const uint8_t *board, int place, int mover) {
    if (board[place] != EMPTY) return 0;
    for (int direction = 0; direction < 8; direction++)
        if (board[place + DIRECTIONS[direction]] == MINE + THEIRS - mover &&
            flipped(board, place, DIRECTIONS[direction], mover))
            return 1;
    return 0;
}

static int can_move(const uint8_t *board, int mover) {
    for (int place = place_of(0); place <= place_of(63); place++)
        if (is_legal(board, place, mover)) return 1;
    return 0;
}

int plytune_legal_moves(const Position *position, int64_t *moves) {
    int count = 0;
    for (int square = 0; square < 64; square++)
        if (is_legal(position->board, place_of(square), MINE)) moves[count++] = square;
    if (count == 0) moves[count++] = PASS;
    return count;
}

void plytune_play(Position *position, int64_t move) {
    uint8_t *board = position->board;
    if (move != PASS) {
        int place = place_of((int)move);
        for (int direction = 0; direction < 8; direction++)
            for (int count = flipped(board, place, DIRECTIONS[direction], MINE); count > 0; count--)
                board[place + count * DIRECTIONS[direction]] = MINE;
        board[place] = MINE;
    }
    for (int place = 0; place < WIDTH * WIDTH; place++)
        board[place] = board[place] == MINE ? THEIRS : board[place] == THEIRS ? MINE : board[place];
    position->turn = 1 - position->turn;
}

int plytune_result(const Position *position) {
    if (can_move(position->board, MINE) || can_move(position->board, THEIRS)) return PLYTUNE_PLAYING;
    int lead = 0;
    for (int place = 0; place < WIDTH * WIDTH; place++)
        lead += (position->board[place] == MINE) - (position->board[place] == THEIRS);
    if (position->turn) lead = -lead;
    return (lead > 0) - (lead < 0);
}

void plytune_cells(const Position *position, uint8_t *cells) {
    for (int row = 0; row < 8; row++) memcpy(cells + 8 * row, position->board + place_of(8 * row), 8);
}

void plytune_move_text(int64_t move, char *text) {
    if (move == PASS)
        snprintf(text, PLYTUNE_MAX_TEXT, "pass");
    else
        snprintf(text, PLYTUNE_MAX_TEXT, "%c%d", 'a' + (int)move % 8, 1 + (int)move / 8);
}
