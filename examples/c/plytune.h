/* The rules of a game for plytune, in C or C++. Rust gives the same functions, as #[no_mangle] extern "C".
 *
 * Define `struct Position` as a fixed block of bytes: plytune copies it, so it must hold no pointer to itself or to
 * memory that it owns. A move is any number of your choice. The functions must depend on the position alone.
 */
#ifndef PLYTUNE_H
#define PLYTUNE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PLYTUNE_PLAYING 2      /* the result while play goes on */
#define PLYTUNE_CHANCE (-1)    /* the turn where chance moves. The legal moves are then its outcomes */
#define PLYTUNE_MAX_MOVES 1024 /* in one position */
#define PLYTUNE_MAX_TEXT 4096  /* bytes, with the final 0 */

typedef struct Position Position;

size_t plytune_position_size(void);
void plytune_start(Position *position);       /* which is all zeros before */
int plytune_turn(const Position *position);   /* 0 if the player who moved first is to move, else 1 */
int plytune_result(const Position *position); /* 1 if that player has won, -1 if the other has, 0, or PLYTUNE_PLAYING */
int plytune_legal_moves(const Position *position, int64_t *moves); /* returns how many: at least one */
void plytune_play(Position *position, int64_t move);

/* For [weights]: their names with spaces between, and the position's value for the player who moved first. */
const char *plytune_weights(void);
double plytune_evaluate(const Position *position, const double *weights);

/* For a table with a grid: the state of each cell, row by row, as the player to move sees it. */
void plytune_cells(const Position *position, uint8_t *cells);

/* For other tables: the entries that count for the player to move, numbered through all the tables of the config,
 * with ~number for one that counts against. It returns how many, up to 512. The phase falls from 1 to 0 in a game. */
int plytune_entries(const Position *position, int64_t *entries);
double plytune_phase(const Position *position);

/* Optional. With a key that is equal only for equal positions, the third repetition is a draw. */
uint64_t plytune_key(const Position *position);
void plytune_move_text(int64_t move, char *text);
void plytune_diagram(const Position *position, char *text);

/* Optional, for chance. Outcomes are equally likely without a probability. The set-up follows plytune_start. */
double plytune_probability(const Position *position, int64_t outcome);
void plytune_set_up(Position *position, uint64_t random_bits);

/* For one player, or three to eight, write a line such as `#define PLYTUNE_PLAYERS 3`, or in Rust
 * `const PLYTUNE_PLAYERS: usize = 3;`. The turn is a seat from 0, and the result is 0 once the game is over. The
 * highest score wins. A lone player's is also asked for during play. */
double plytune_score(const Position *position, int seat);

/* In place of those without _for, for a given seat. Three or more players need these, and so do tables with chance. */
double plytune_evaluate_for(const Position *position, const double *weights, int seat);
void plytune_cells_for(const Position *position, uint8_t *cells, int seat);
int plytune_entries_for(const Position *position, int64_t *entries, int seat);

#ifdef __cplusplus
}
#endif
#endif
