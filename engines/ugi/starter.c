/* A simple engine that speaks UGI: after each legal move it plays some games at random, and picks the best.
 *
 * To make it yours, change choose_move. To build it with the rules, and see it play with all that it prints:
 *     BUILD
 *     plytune tournament CONFIG ugi:./engine mcts --watch
 */
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define HAS_MOVE_TEXT 1 /* whether the rules write their own moves, or else these are numbers */
#define PLAYING 2       /* the result while play goes on */
#define MAX_MOVES 1024
#define MAX_TEXT 4096
#define LONGEST_PLAYOUT 400 /* plies, after which it counts as a draw */

#ifdef __cplusplus
extern "C" {
#endif
typedef struct Position Position;
size_t plytune_position_size(void);
void plytune_start(Position *position);
int plytune_turn(const Position *position);
int plytune_result(const Position *position);
int plytune_legal_moves(const Position *position, int64_t *moves);
void plytune_play(Position *position, int64_t move);
void plytune_move_text(int64_t move, char *text);
#ifdef __cplusplus
}
#endif

static int playouts = 20; /* for each legal move, if the time allows */
static Position *present, *scratch;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

/* The result of this move and then random ones. */
static int playout(int64_t move) {
    int64_t moves[MAX_MOVES];
    memcpy(scratch, present, plytune_position_size());
    for (int ply = 0; ply < LONGEST_PLAYOUT; ply++) {
        plytune_play(scratch, move);
        int result = plytune_result(scratch);
        if (result != PLAYING) return result;
        int count = plytune_legal_moves(scratch, moves);
        move = moves[rand() % count];
    }
    return 0;
}

/* One of the legal moves, within this time. */
static int64_t choose_move(double seconds) {
    double deadline = now() + 0.8 * seconds;
    int64_t moves[MAX_MOVES];
    int totals[MAX_MOVES] = {0}, count = plytune_legal_moves(present, moves), best = 0;
    int sign = plytune_turn(present) == 0 ? 1 : -1; /* a result is the first player's */
    for (int round = 0; round < playouts && now() < deadline; round++)
        for (int i = 0; i < count; i++) totals[i] += sign * playout(moves[i]);
    for (int i = 0; i < count; i++)
        if (totals[i] > totals[best]) best = i;
    printf("info string the best move is %d wins ahead\n", totals[best]);
    return moves[best];
}

/* A move as UGI has it, with no spaces. */
static const char *move_text(int64_t move) {
    static char text[MAX_TEXT];
#if HAS_MOVE_TEXT
    plytune_move_text(move, text);
#else
    sprintf(text, "%lld", (long long)move);
#endif
    char *end = text;
    for (char *letter = text; *letter; letter++)
        if (*letter != ' ') *end++ = *letter;
    *end = 0;
    return text;
}

static char *next_word(void) { return strtok(NULL, " \t\r\n"); }

/* Read the rest of `position startpos moves ...`. */
static void set_position(void) {
    const char *given_seed = getenv("PLYTUNE_SEED");
    unsigned seed = given_seed ? atoi(given_seed) : 0;
    memset(present, 0, plytune_position_size());
    plytune_start(present);
    for (char *word; (word = next_word());) {
        int64_t moves[MAX_MOVES];
        int count = plytune_legal_moves(present, moves), i = 0;
        while (i < count && strcmp(move_text(moves[i]), word)) i++;
        if (i < count) plytune_play(present, moves[i]);
        seed = 31 * seed + i;
    }
    srand(seed); /* so that a game can be repeated */
}

/* The time that the rest of a `go` allows. This engine has no depth, and counts no nodes. */
static double seconds_allowed(void) {
    double seconds = 1e9;
    for (char *key, *value; (key = next_word()) && (value = next_word());) {
        if (!strcmp(key, "movetime")) return atof(value) / 1000;
        if (!strcmp(key, plytune_turn(present) ? "p2time" : "p1time")) seconds = atof(value) / 1000 / 20;
    }
    return seconds;
}

static const char *response(const char *question) {
    const char *results[] = {"p2win", "draw", "p1win", "none"};
    if (!strcmp(question, "result")) return results[plytune_result(present) + 1];
    if (!strcmp(question, "gameover")) return plytune_result(present) == PLAYING ? "false" : "true";
    return plytune_turn(present) == 0 ? "true" : "false";
}

int main(void) {
    present = (Position *)calloc(1, plytune_position_size());
    scratch = (Position *)calloc(1, plytune_position_size());
    plytune_start(present);
    char *line = NULL, *word;
    size_t room = 0;
    while (getline(&line, &room, stdin) > 0) {
        if (sscanf(line, "setoption name Playouts value %d", &playouts) == 1) continue;
        const char *command = strtok(line, " \t\r\n");
        if (!command) continue;
        if (!strcmp(command, "ugi"))
            printf("id name Starter\noption name Playouts type spin default %d min 1 max 100000\nugiok\n", playouts);
        else if (!strcmp(command, "isready")) puts("readyok");
        else if (!strcmp(command, "position")) set_position();
        else if (!strcmp(command, "go")) printf("bestmove %s\n", move_text(choose_move(seconds_allowed())));
        else if (!strcmp(command, "query") && (word = next_word())) printf("response %s\n", response(word));
        else if (!strcmp(command, "quit")) break;
        fflush(stdout);
    }
    return 0;
}
