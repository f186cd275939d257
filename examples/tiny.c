/* A very small engine on chess_runner.h. It looks one move ahead, and keeps its state in globals.
 *
 *     cc -O2 -shared -fPIC -fvisibility=hidden -I include examples/tiny.c -o libtiny.so
 *     runner match --engine lib=libtiny.so --engine random
 */

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "chess_runner.h"

/* FEN's letters, or 0. A square is 16 * rank + file, so one off the board has a bit of 0x88. */
typedef struct {
    char at[128];
    int is_white_to_move, en_passant;
} Board;

typedef struct {
    int from, to;
} Move;

static Board board;
static uint32_t random_state, seed;

static int is_own(const Board *b, int square) {
    return b->at[square] && !!isupper(b->at[square]) == b->is_white_to_move;
}

static int worth(char piece) {
    static const int values[] = {100, 300, 300, 500, 900, 10000};
    return piece ? values[strcspn("pnbrqk", (char[]){(char)tolower(piece), 0})] : 0;
}

/* It never castles, and the moves may leave the king in check. */
static int generate(const Board *b, Move *moves) {
    static const int lines[] = {1, -1, 16, -16, 15, -15, 17, -17}, jumps[] = {14, -14, 18, -18, 31, -31, 33, -33};
    int count = 0, up = b->is_white_to_move ? 16 : -16;
    for (int from = 0; from < 128; from++) {
        if (from & 0x88 || !is_own(b, from)) continue;
        int kind = tolower(b->at[from]);
        if (kind == 'p') {
            for (int to = from + up - 1; to <= from + up + 1; to++) {
                if (to & 0x88 || is_own(b, to)) continue;
                if (to == from + up ? !b->at[to] : b->at[to] || to == b->en_passant) moves[count++] = (Move){from, to};
            }
            if (from / 16 == (up > 0 ? 1 : 6) && !b->at[from + up] && !b->at[from + 2 * up])
                moves[count++] = (Move){from, from + 2 * up};
            continue;
        }
        for (int way = kind == 'b' ? 4 : 0; way < (kind == 'r' ? 4 : 8); way++) {
            int step = (kind == 'n' ? jumps : lines)[way];
            for (int to = from + step; !(to & 0x88) && !is_own(b, to); to += step) {
                moves[count++] = (Move){from, to};
                if (b->at[to] || kind == 'n' || kind == 'k') break;
            }
        }
    }
    return count;
}

static int promotes(const Board *b, Move move) {
    return tolower(b->at[move.from]) == 'p' && (move.to < 16 || move.to >= 112);
}

static void make(Board *b, Move move, char promotion) {
    int from = move.from, to = move.to, kind = tolower(b->at[from]);
    if (kind == 'p' && to == b->en_passant) b->at[to ^ 16] = 0;
    if (kind == 'k' && abs(to - from) == 2) {
        int rook = to > from ? to + 1 : to - 2;
        b->at[(from + to) / 2] = b->at[rook];
        b->at[rook] = 0;
    }
    b->at[to] = promotes(b, move) ? (char)(b->is_white_to_move ? toupper(promotion) : promotion) : b->at[from];
    b->at[from] = 0;
    b->en_passant = kind == 'p' && abs(to - from) == 32 ? (from + to) / 2 : -1;
    b->is_white_to_move ^= 1;
}

static int square_of(const char *name) { return 16 * (name[1] - '1') + name[0] - 'a'; }

static void set_up(const ChessRunnerGame *game) {
    const char *fen = game->start_fen;
    memset(&board, 0, sizeof board);
    for (int square = 112; *fen != ' '; fen++) {
        if (*fen == '/') square -= 24;
        else if (isdigit(*fen)) square += *fen - '0';
        else board.at[square++] = *fen;
    }
    board.is_white_to_move = fen[1] == 'w';
    fen = strchr(fen + 3, ' ') + 1;
    board.en_passant = *fen == '-' ? -1 : square_of(fen);
    for (uint32_t ply = 0; ply < game->move_count; ply++) {
        const char *uci = game->moves[ply].uci;
        make(&board, (Move){square_of(uci), square_of(uci + 2)}, uci[4]);
    }
}

static const char *options(void *instance) {
    (void)instance;
    return "option name Seed type spin default 0 min 0 max 1000000\n";
}

static const char *set_option(void *instance, const char *name, const char *value) {
    (void)instance, (void)name;
    seed = (uint32_t)atoi(value);
    return NULL;
}

static const char *new_game(void *instance, const ChessRunnerGame *game, uint32_t is_black) {
    (void)instance, (void)is_black;
    random_state = seed;
    return game->is_chess960 ? "it plays only standard chess" : NULL;
}

/* A move is worth what it takes, less the most that can be taken in return. */
static const char *play(void *instance, const ChessRunnerTurn *turn, ChessRunnerReply *reply) {
    (void)instance;
    Move moves[512], answers[512];
    set_up(&turn->game);
    reply->score_kind = CHESS_RUNNER_CENTIPAWNS;
    reply->score = -100000;
    reply->depth = 1;
    for (int count = generate(&board, moves); count-- > 0;) {
        Move move = moves[count];
        Board after = board;
        make(&after, move, 'q');
        int loss = 0;
        for (int answer = generate(&after, answers); answer-- > 0;) {
            int taken = worth(after.at[answers[answer].to]);
            if (taken > loss) loss = taken;
        }
        random_state = random_state * 1664525 + 1013904223;
        int score = worth(board.at[move.to]) + 800 * promotes(&board, move) - loss + (int)(random_state >> 27);
        if (score > reply->score) {
            reply->score = score;
            reply->move = (ChessRunnerMove){{(char)('a' + move.from % 16), (char)('1' + move.from / 16),
                                             (char)('a' + move.to % 16), (char)('1' + move.to / 16),
                                             promotes(&board, move) ? 'q' : 0}};
        }
    }
    return NULL;
}

const ChessRunnerEngine *chess_runner_engine(void) {
    static const ChessRunnerEngine engine = {
        .abi = CHESS_RUNNER_ABI,
        .flags = CHESS_RUNNER_HAS_GLOBALS,
        .name = "Tiny",
        .options = options,
        .set_option = set_option,
        .new_game = new_game,
        .play = play,
    };
    return &engine;
}
