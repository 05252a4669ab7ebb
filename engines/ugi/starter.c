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

#define PLAYERS 2
#define HAS_MOVE_TEXT 1   /* whether the rules write their own moves, or else these are numbers */
#define HAS_PROBABILITY 1 /* or else any outcomes of chance are equally likely */
#define HAS_SET_UP 1      /* whether games begin from a random position */
#define PLAYING 2         /* the result while play goes on */
#define MAX_MOVES 1024
#define MAX_TEXT 4096
#define LONGEST_PLAYOUT 400 /* plies */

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
double plytune_probability(const Position *position, int64_t outcome);
double plytune_score(const Position *position, int seat);
void plytune_set_up(Position *position, uint64_t random_bits);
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

/* What a position is worth to a seat: a lone player's score, or else 1 for a win. */
static double worth(const Position *position, int seat) {
#if PLAYERS == 1
    return plytune_score(position, seat);
#else
    int result = plytune_result(position);
    if (result == PLAYING) return 0;
#if PLAYERS == 2
    return seat == 0 ? result : -result; /* a result is the first player's */
#else
    for (int other = 0; other < PLAYERS; other++)
        if (plytune_score(position, other) > plytune_score(position, seat)) return 0;
    return 1;
#endif
#endif
}

static int64_t random_move(const Position *position) {
    int64_t moves[MAX_MOVES];
    int count = plytune_legal_moves(position, moves);
#if HAS_PROBABILITY
    if (plytune_turn(position) < 0) { /* chance moves */
        double left = rand() / (RAND_MAX + 1.0);
        int i = 0;
        while (i < count - 1 && (left -= plytune_probability(position, moves[i])) >= 0) i++;
        return moves[i];
    }
#endif
    return moves[rand() % count];
}

/* What this move and then random ones are worth to the seat that is to move. */
static double playout(int64_t move) {
    memcpy(scratch, present, plytune_position_size());
    plytune_play(scratch, move);
    for (int ply = 1; ply < LONGEST_PLAYOUT && plytune_result(scratch) == PLAYING; ply++)
        plytune_play(scratch, random_move(scratch));
    return worth(scratch, plytune_turn(present));
}

/* One of the legal moves, within this time. */
static int64_t choose_move(double seconds) {
    double deadline = now() + 0.8 * seconds, totals[MAX_MOVES] = {0};
    int64_t moves[MAX_MOVES];
    int count = plytune_legal_moves(present, moves), best = 0;
    for (int round = 0; round < playouts && now() < deadline; round++)
        for (int i = 0; i < count; i++) totals[i] += playout(moves[i]);
    for (int i = 0; i < count; i++)
        if (totals[i] > totals[best]) best = i;
    printf("info string this move did best, with %g in all\n", totals[best]);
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

/* Read the rest of `position startpos moves ...`. In place of startpos, `fen #SEED BITS` gives a random set-up, and
 * `continue` stands for the last position. */
static void set_position(void) {
    static unsigned seed;
    const char *first = next_word(), *given_seed = getenv("PLYTUNE_SEED");
    if (!first) return;
    if (strcmp(first, "continue")) {
        seed = given_seed ? atoi(given_seed) : 0;
        memset(present, 0, plytune_position_size());
        plytune_start(present);
    }
#if HAS_SET_UP
    const char *bits = !strcmp(first, "fen") && next_word() ? next_word() : NULL;
    if (bits) plytune_set_up(present, strtoull(bits, NULL, 10));
#endif
    next_word(); /* moves */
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
    char own_clock[24];
    sprintf(own_clock, "p%dtime", plytune_turn(present) + 1);
    for (char *key, *value; (key = next_word()) && (value = next_word());) {
        if (!strcmp(key, "movetime")) return atof(value) / 1000;
        if (!strcmp(key, own_clock)) seconds = atof(value) / 1000 / 20;
    }
    return seconds;
}

static const char *result_text(void) {
    if (plytune_result(present) == PLAYING) return "none";
#if PLAYERS == 2
    const char *results[] = {"p2win", "draw", "p1win"};
    return results[plytune_result(present) + 1];
#else
    static char text[32 * PLAYERS];
    for (int seat = 0, end = 0; seat < PLAYERS; seat++)
        end += sprintf(text + end, seat ? " %.10g" : "%.10g", plytune_score(present, seat));
    return text;
#endif
}

static const char *response(const char *question) {
    if (!strcmp(question, "result")) return result_text();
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
            printf("id name Starter\noption name Playouts type spin default %d min 1 max 100000\n"
                   "option name continue type button\nugiok\n", playouts);
        else if (!strcmp(command, "isready")) puts("readyok");
        else if (!strcmp(command, "position")) set_position();
        else if (!strcmp(command, "go")) printf("bestmove %s\n", move_text(choose_move(seconds_allowed())));
        else if (!strcmp(command, "query") && (word = next_word())) printf("response %s\n", response(word));
        else if (!strcmp(command, "quit")) break;
        fflush(stdout);
    }
    return 0;
}
