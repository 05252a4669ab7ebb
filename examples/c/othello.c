/* Othello, with nothing but its rules. plytune builds this file, and learns what the patterns on the board are worth. */

#include <stdio.h>
#include <string.h>

#include "plytune.h"

enum { EMPTY, MINE, THEIRS };
enum { PASS = 64 };
static const int DIRECTIONS[8][2] = {{-1, -1}, {-1, 0}, {-1, 1}, {0, -1}, {0, 1}, {1, -1}, {1, 0}, {1, 1}};

struct Position {
    uint8_t board[8][8]; /* as the player to move sees it */
    int turn;
};

size_t plytune_position_size(void) { return sizeof(Position); }

void plytune_start(Position *position) {
    position->board[4][3] = position->board[3][4] = MINE;
    position->board[3][3] = position->board[4][4] = THEIRS;
}

int plytune_turn(const Position *position) { return position->turn; }

/* How many discs a move to this square turns over in one direction. */
static int flipped(const Position *position, int square, int direction, int mover) {
    int down = DIRECTIONS[direction][0], right = DIRECTIONS[direction][1];
    int row = square / 8 + down, column = square % 8 + right;
    for (int count = 0; row >= 0 && row < 8 && column >= 0 && column < 8; count++) {
        if (position->board[row][column] == EMPTY) break;
        if (position->board[row][column] == mover) return count;
        row += down;
        column += right;
    }
    return 0;
}

static int is_legal(const Position *position, int square, int mover) {
    if (position->board[square / 8][square % 8] != EMPTY) return 0;
    for (int direction = 0; direction < 8; direction++)
        if (flipped(position, square, direction, mover)) return 1;
    return 0;
}

static int can_move(const Position *position, int mover) {
    for (int square = 0; square < 64; square++)
        if (is_legal(position, square, mover)) return 1;
    return 0;
}

int plytune_legal_moves(const Position *position, int64_t *moves) {
    int count = 0;
    for (int square = 0; square < 64; square++)
        if (is_legal(position, square, MINE)) moves[count++] = square;
    if (count == 0) moves[count++] = PASS;
    return count;
}

void plytune_play(Position *position, int64_t move) {
    if (move != PASS) {
        int row = (int)move / 8, column = (int)move % 8;
        for (int direction = 0; direction < 8; direction++)
            for (int step = flipped(position, (int)move, direction, MINE); step > 0; step--)
                position->board[row + step * DIRECTIONS[direction][0]][column + step * DIRECTIONS[direction][1]] = MINE;
        position->board[row][column] = MINE;
    }
    for (int square = 0; square < 64; square++) {
        uint8_t *disc = &position->board[square / 8][square % 8];
        *disc = *disc == EMPTY ? EMPTY : MINE + THEIRS - *disc;
    }
    position->turn = 1 - position->turn;
}

int plytune_result(const Position *position) {
    if (can_move(position, MINE) || can_move(position, THEIRS)) return PLYTUNE_PLAYING;
    int lead = 0;
    for (int square = 0; square < 64; square++) {
        int disc = position->board[square / 8][square % 8];
        lead += (disc == MINE) - (disc == THEIRS);
    }
    if (position->turn) lead = -lead;
    return (lead > 0) - (lead < 0);
}

void plytune_cells(const Position *position, uint8_t *cells) { memcpy(cells, position->board, 64); }

void plytune_move_text(int64_t move, char *text) {
    if (move == PASS)
        snprintf(text, PLYTUNE_MAX_TEXT, "pass");
    else
        snprintf(text, PLYTUNE_MAX_TEXT, "%c%d", 'a' + (int)move % 8, 1 + (int)move / 8);
}
