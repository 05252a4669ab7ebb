/* Answers the search's questions by calling a user's library, and turns a crash in there into an answer of FAILED. */

#define _GNU_SOURCE
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "plytune.h"

/* The first nine are those of link/slots.py. With the others, Python calls one function at a time. */
enum { PLAY, MOVES, KEY, EVALUATE, CELLS, ENTRIES, PHASE, SCORE, WEIGHT };
enum { START = 100, MAKE, TURN, RESULT, LIST, RAW_KEY, RAW_EVALUATE, RAW_ENTRIES, RAW_PHASE, MOVE_TEXT, DIAGRAM };
enum { SET_UP = DIAGRAM + 1, RAW_SCORE, PROBABILITY };
enum { SEAT_SHIFT = 8, CHANCE = 8, CERTAINTY = 1 << 20 };
enum { OVER = 256, EARLIEST = 256, MAX_ENTRIES = 512, MAX_TERMS = 256, SCALE = 1000, STACK_BYTES = 1 << 16 };
static const int64_t FAILED = -((int64_t)1 << 62);
static const double MAX_VALUE = 1e11, MAX_SCORE = 1e9;
static const int CRASHES[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
static const int INTERRUPTS[] = {SIGINT, SIGTERM};

/* `Library` in library.py has the same fields. */
typedef struct {
    void (*start)(Position *);
    int (*turn)(const Position *);
    int (*result)(const Position *);
    int (*legal_moves)(const Position *, int64_t *);
    void (*play)(Position *, int64_t);
    double (*evaluate)(const Position *, const double *);
    void (*cells)(const Position *, uint8_t *);
    int (*entries)(const Position *, int64_t *);
    double (*phase)(const Position *);
    uint64_t (*key)(const Position *);
    void (*move_text)(int64_t, char *);
    void (*diagram)(const Position *, char *);
    double (*probability)(const Position *, int64_t);
    void (*set_up)(Position *, uint64_t);
    double (*score)(const Position *, int);
    double (*evaluate_for)(const Position *, const double *, int);
    void (*cells_for)(const Position *, uint8_t *, int);
    int (*entries_for)(const Position *, int64_t *, int);
    int64_t block_size, term_count, players;
    const char *volatile running; /* the function that was called last */
    volatile int64_t crash;       /* the signal that ended it, or 0 */
    double real;                  /* what a RAW question's function returned, if that is no integer */
} Library;

static __thread sigjmp_buf *way_out;
static __thread int has_signal_stack;
static struct sigaction earlier[NSIG];
static volatile uint64_t questions, interrupted_question;

static void on_crash(int signal) {
    if (way_out) siglongjmp(*way_out, signal);
    sigaction(signal, &earlier[signal], NULL); /* not the user's crash, so it takes its course */
    raise(signal);
}

/* Python acts on an interrupt once the user's function returns. A second one ends a function that never does. */
static void on_interrupt(int signal) {
    earlier[signal].sa_handler(signal);
    if (way_out && interrupted_question == questions) siglongjmp(*way_out, signal);
    interrupted_question = questions;
}

__attribute__((constructor)) static void catch_signals(void) {
    struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_NODEFER | SA_ONSTACK};
    for (size_t index = 0; index < sizeof CRASHES / sizeof *CRASHES; index++)
        sigaction(CRASHES[index], &action, &earlier[CRASHES[index]]);
    action.sa_handler = on_interrupt;
    for (size_t index = 0; index < sizeof INTERRUPTS / sizeof *INTERRUPTS; index++) {
        struct sigaction *pythons = &earlier[INTERRUPTS[index]];
        sigaction(INTERRUPTS[index], NULL, pythons);
        if (pythons->sa_handler != SIG_DFL && pythons->sa_handler != SIG_IGN && !(pythons->sa_flags & SA_SIGINFO))
            sigaction(INTERRUPTS[index], &action, NULL);
    }
}

/* Endless recursion leaves no stack for the handler, so it needs its own. */
static void make_signal_stack(void) {
    stack_t stack = {.ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES};
    sigaltstack(&stack, NULL);
    has_signal_stack = 1;
}

#define CALL(function, ...) (library->running = #function, library->function(__VA_ARGS__))
#define CALL_FOR(seat, function, ...) \
    (library->function##_for ? CALL(function##_for, __VA_ARGS__, seat) : CALL(function, __VA_ARGS__))

/* The standing after a game, as in standings.py. */
static int64_t ended(Library *library, const Position *position, int result) {
    if (library->players == 2) return result >= -1 && result <= 1 ? OVER + (result >= 0) + 2 * (result <= 0) : FAILED;
    if (result != 0) return FAILED;
    double highest = -INFINITY;
    int winners = 0;
    for (int seat = 0; seat < library->players; seat++) {
        double score = CALL(score, position, seat);
        if (!(fabs(score) <= MAX_SCORE)) return FAILED;
        if (score > highest) {
            highest = score;
            winners = 0;
        }
        if (score == highest) winners |= 1 << seat;
    }
    return OVER + winners;
}

static int64_t played(Library *library, Position *position, int64_t move) {
    memcpy(position, (char *)position - library->block_size, library->block_size);
    CALL(play, position, move);
    int result = CALL(result, position);
    if (result != PLYTUNE_PLAYING) return ended(library, position, result);
    int turn = CALL(turn, position);
    if (turn == PLYTUNE_CHANCE) return CHANCE;
    return turn >= 0 && turn < library->players ? turn : FAILED;
}

static int64_t evaluated(Library *library, const Position *position, const int64_t *thousandths, int seat) {
    double weights[MAX_TERMS];
    for (int term = 0; term < library->term_count; term++) weights[term] = (double)thousandths[term] / SCALE;
    double value = CALL_FOR(seat, evaluate, position, weights) * SCALE;
    return isnan(value) ? FAILED : llrint(fmax(-MAX_VALUE, fmin(value, MAX_VALUE)));
}

static int64_t scored(Library *library, const Position *position) {
    double score = CALL(score, position, 0);
    return fabs(score) <= MAX_SCORE ? llrint(score * SCALE) : FAILED;
}

/* An outcome that is possible at all gets some weight. */
static int64_t weighed(Library *library, const Position *position, int64_t outcome) {
    double chance = CALL(probability, position, outcome);
    return chance >= 0 && chance <= 1 ? llrint(fmax(chance * CERTAINTY, chance > 0)) : FAILED;
}

/* As `key_number` in keys.py, for one unsigned integer. */
static int64_t key_number(uint64_t key) {
    const uint64_t prime = KEY_PRIME, mixer = ODD_MIXER;
    uint64_t bits = (1 ^ key % prime) * mixer & INT64_MAX;
    bits = (bits ^ bits >> 32) * mixer & INT64_MAX;
    return (int64_t)(bits ^ bits >> 32);
}

static int64_t within(int count, int least, int most) { return count >= least && count <= most ? count : FAILED; }

static int64_t unguarded(Library *library, int64_t question, Position *position, int64_t argument) {
    void *memory = (void *)(intptr_t)argument;
    int seat = (int)(question >> SEAT_SHIFT);
    switch (question % (1 << SEAT_SHIFT)) {
    case PLAY: return played(library, position, argument);
    case MOVES: return within(CALL(legal_moves, position, memory), 1, PLYTUNE_MAX_MOVES);
    case KEY: return key_number(CALL(key, position));
    case EVALUATE: return evaluated(library, position, memory, seat);
    case CELLS: CALL_FOR(seat, cells, position, memory); return 0;
    case ENTRIES: return within(CALL_FOR(seat, entries, position, memory), 0, MAX_ENTRIES);
    case PHASE:
        library->real = CALL(phase, position);
        return library->real >= 0 && library->real <= 1 ? llrint(library->real * EARLIEST) : FAILED;
    case SCORE: return scored(library, position);
    case WEIGHT: return weighed(library, position, argument);

    case START: CALL(start, position); return 0;
    case MAKE: CALL(play, position, argument); return 0;
    case TURN: return CALL(turn, position);
    case RESULT: return CALL(result, position);
    case LIST: return CALL(legal_moves, position, memory);
    case RAW_KEY: return (int64_t)CALL(key, position);
    case RAW_EVALUATE: library->real = CALL_FOR(seat, evaluate, position, memory); return 0;
    case RAW_ENTRIES: return CALL_FOR(seat, entries, position, memory);
    case RAW_PHASE: library->real = CALL(phase, position); return 0;
    case MOVE_TEXT: CALL(move_text, *(int64_t *)position, memory); return 0;
    case DIAGRAM: CALL(diagram, position, memory); return 0;
    case SET_UP: CALL(set_up, position, (uint64_t)argument); return 0;
    case RAW_SCORE: library->real = CALL(score, position, seat); return 0;
    case PROBABILITY: library->real = CALL(probability, position, argument); return 0;
    }
    return FAILED;
}

int64_t answer(Library *library, int64_t question, Position *position, int64_t argument) {
    if (!has_signal_stack) make_signal_stack();
    sigjmp_buf here;
    int crash = sigsetjmp(here, 0);
    if (crash) {
        way_out = NULL;
        library->crash = crash;
        return FAILED;
    }
    questions++;
    way_out = &here;
    int64_t found = unguarded(library, question, position, argument);
    way_out = NULL;
    return found;
}
