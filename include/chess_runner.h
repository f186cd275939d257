/* The interface through which `runner --engine lib=PATH` plays a shared library.
 *
 * Export one function, chess_runner_engine. Moves are UCI text; in Chess960 the king castles by taking
 * its rook. Strings are UTF-8 and end in a zero. No exception may leave a function.
 *
 * A function that can fail returns NULL, or else a message that stays valid until the instance's next call.
 * What the runner passes is valid only until the function returns.
 *
 * An instance gets create, options, any set_option, then new_game and play for each game, and last destroy.
 * A tuning calls set_option between games too. The first instance may be destroyed without playing.
 *
 * Each instance stays on one thread, with 8 MiB of stack, but several instances play at once. Search on that
 * thread if you can: in a thread of your own, a crash is harder to trace.
 */

#ifndef CHESS_RUNNER_H
#define CHESS_RUNNER_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CHESS_RUNNER_ABI 1

/* A flag: the engine keeps state outside its instance, so each instance gets a private copy of the library. */
#define CHESS_RUNNER_HAS_GLOBALS 1

#define CHESS_RUNNER_LONGEST_PV 128

enum { CHESS_RUNNER_NO_SCORE, CHESS_RUNNER_CENTIPAWNS, CHESS_RUNNER_MATE_IN_MOVES };

typedef struct {
    char uci[8];
} ChessRunnerMove;

typedef struct {
    const char *start_fen;
    const ChessRunnerMove *moves; /* All that were played from there. */
    uint32_t move_count;
    uint32_t is_chess960; /* UCI_Chess960 is never set as an option. */
} ChessRunnerGame;

typedef struct {
    uint32_t is_running; /* 0 for a side that has no clock. */
    uint32_t moves_to_go; /* 0 if the time is for the rest of the game. */
    uint64_t remaining_us;
    uint64_t increment_us;
} ChessRunnerClock;

/* It comes with every field before `pv` set to 0, which stands for unknown. Only `move` is needed. */
typedef struct {
    ChessRunnerMove move; /* Or "resign". */
    uint64_t nodes;
    uint32_t score_kind;
    int32_t score; /* From the mover's side. */
    uint32_t depth;
    uint32_t seldepth;
    uint32_t pv_length;
    ChessRunnerMove pv[CHESS_RUNNER_LONGEST_PV];
} ChessRunnerReply;

typedef struct {
    ChessRunnerGame game;
    /* Stop at the first limit that is reached. One that is 0 is not set. should_stop does not check them. */
    uint64_t nodes;
    uint64_t soft_nodes; /* After this many, finish the iteration. It may be the only limit. */
    uint64_t move_time_us;
    uint64_t depth;
    ChessRunnerClock clocks[2]; /* White's, then Black's. */
    /* Pass `host` to these, from any thread. */
    const void *host;
    int32_t (*should_stop)(const void *host); /* Ask every few hundred nodes, and answer at once if it is not 0. */
    void (*report)(const void *host, const ChessRunnerReply *so_far); /* NULL if nobody is watching. */
} ChessRunnerTurn;

/* Every function but `play` may be NULL. */
typedef struct {
    uint32_t abi; /* CHESS_RUNNER_ABI */
    uint32_t flags;
    const char *name;
    const char *(*create)(void **instance);
    void (*destroy)(void *instance);
    const char *(*options)(void *instance); /* UCI's `option name ...` lines. */
    const char *(*set_option)(void *instance, const char *name, const char *value); /* Checked against those lines. */
    const char *(*new_game)(void *instance, const ChessRunnerGame *game, uint32_t is_black);
    const char *(*play)(void *instance, const ChessRunnerTurn *turn, ChessRunnerReply *reply);
    uint32_t (*bench_depth)(void *instance);
} ChessRunnerEngine;

#ifdef _WIN32
__declspec(dllexport)
#else
__attribute__((visibility("default")))
#endif
const ChessRunnerEngine *chess_runner_engine(void);

#ifdef __cplusplus
}
#endif

#endif
