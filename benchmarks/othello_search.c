/* Our search and patterns, written wholly in C for examples/c/othello.c: othello_search DEPTH GAMES < SHAPES
 *
 * It plays pairs of games from openings of 6 random plies, each of which a search of depth 2 looks at first, as ours
 * does. Moves are ordered by two killers and a history. A pattern's entry follows the cells that have changed, and has
 * an early and a late value. It prints the CPU seconds, and the nodes of a game.
 */

#include <stdlib.h>
#include <time.h>

#include "../examples/c/othello.c"

enum { CELLS = 64, MOST_PATTERNS = 512, MOST_PLACES = 64, OPENING_PLIES = 6, MOST_PLIES = 16 };
static const int64_t WIN = 1000000000000;

static int pattern_count, place_count[CELLS], pattern_at[CELLS][MOST_PLACES], step_at[CELLS][MOST_PLACES];
static int entries[2][MOST_PATTERNS];
static uint8_t seen[2][CELLS];
static int64_t *values, nodes;

typedef struct {
    int64_t killers[MOST_PLIES][2], history[2][PASS + 1];
} Player;

/* Each line of the input is a pattern: its length, and then its cells. */
static void read_patterns(void) {
    int length, cell, first = 0;
    for (; scanf("%d", &length) == 1; pattern_count++) {
        entries[0][pattern_count] = entries[1][pattern_count] = first;
        int step = 1;
        for (; length-- && scanf("%d", &cell) == 1; step *= 3) {
            pattern_at[cell][place_count[cell]] = pattern_count;
            step_at[cell][place_count[cell]++] = step;
        }
        first += step;
    }
    values = malloc(first * sizeof *values);
    for (int entry = 0; entry < first; entry++) values[entry] = (int64_t)(rand() % 2001 - 1000) * 0x100000001;
}

static int64_t evaluate(const Position *position) {
    uint8_t cells[CELLS];
    plytune_cells(position, cells);
    int *own = entries[position->turn], empty = 0;
    for (int cell = 0; cell < CELLS; cell++) {
        int change = cells[cell] - seen[position->turn][cell];
        empty += cells[cell] == EMPTY;
        if (change)
            for (int place = 0; place < place_count[cell]; place++)
                own[pattern_at[cell][place]] += change * step_at[cell][place];
    }
    memcpy(seen[position->turn], cells, CELLS);
    int64_t total = 0;
    for (int pattern = 0; pattern < pattern_count; pattern++) total += values[own[pattern]];
    int64_t early = (total + 0x80000000) >> 32, late = total - early * 0x100000000;
    return late + (early - late) * empty / CELLS;
}

static int64_t search(Player *player, const Position *position, int depth, int ply, int64_t alpha, int64_t beta,
                      int64_t *best_move) {
    int result = ply ? plytune_result(position) : PLYTUNE_PLAYING;
    nodes += ply > 0;
    if (result != PLYTUNE_PLAYING) return (position->turn ? -result : result) * (WIN - ply);
    if (depth == 0) return evaluate(position);

    int64_t moves[CELLS], ranks[CELLS], best = -2 * WIN, *killers = player->killers[ply], ignored;
    int count = plytune_legal_moves(position, moves);
    for (int index = 0; index < count; index++) {
        int64_t move = moves[index];
        ranks[index] = player->history[position->turn][move] + WIN * (2 * (move == killers[0]) + (move == killers[1]));
    }
    for (int index = 0; index < count; index++) {
        int next = index;
        for (int later = index + 1; later < count; later++)
            if (ranks[later] > ranks[next]) next = later;
        int64_t move = moves[next];
        moves[next] = moves[index], ranks[next] = ranks[index];

        Position child = *position;
        plytune_play(&child, move);
        int64_t value = -search(player, &child, depth - 1, ply + 1, -beta, best > alpha ? -best : -alpha, &ignored);
        if (value > best) best = value, *best_move = move;
        if (best >= beta) {
            if (move != killers[0]) killers[1] = killers[0], killers[0] = move;
            player->history[position->turn][move] += depth * depth;
            break;
        }
    }
    return best;
}

static Position opening(void) {
    Position position = {0};
    Player opener = {0};
    int64_t moves[CELLS], move, nodes_before = nodes;
    plytune_start(&position);
    for (int ply = 0; ply < OPENING_PLIES; ply++) {
        int count = plytune_legal_moves(&position, moves);
        plytune_play(&position, moves[rand() % count]);
    }
    search(&opener, &position, 2, 0, -2 * WIN, 2 * WIN, &move);
    nodes = nodes_before;
    return position;
}

static void play_game(Position position, int depth) {
    Player players[2] = {0};
    int64_t moves[CELLS];
    while (plytune_result(&position) == PLYTUNE_PLAYING) {
        if (plytune_legal_moves(&position, moves) > 1)
            search(&players[position.turn], &position, depth, 0, -2 * WIN, 2 * WIN, &moves[0]);
        plytune_play(&position, moves[0]);
    }
}

int main(int count, char **words) {
    if (count != 3) return 2;
    int depth = atoi(words[1]), games = atoi(words[2]);
    read_patterns();
    clock_t started = clock();
    for (int pair = 0; pair < games / 2; pair++) {
        Position position = opening();
        play_game(position, depth);
        play_game(position, depth);
    }
    printf("%f %f\n", (double)(clock() - started) / CLOCKS_PER_SEC, (double)nodes / games);
    return 0;
}
