/* A trained Boxilies bot, with the rules of its game.
 *
 * Nothing is read from disk and nothing is shared between games, so threads may each use their own.
 * Only boxilies_stop() may be called while another call on that game is under way.
 * Slots, cells and seats count from 0, and cells run row by row, holes included. */
#ifndef BOXILIES_BOT_H
#define BOXILIES_BOT_H

#include <stdint.h>

/* Whoever links the DLL defines BOXILIES_SHARED, as its CMake target does. */
#if defined(_WIN32) && defined(boxilies_bot_EXPORTS)
#define BOXILIES_API __declspec(dllexport)
#elif defined(_WIN32) && defined(BOXILIES_SHARED)
#define BOXILIES_API __declspec(dllimport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define BOXILIES_API __attribute__((visibility("default")))
#else
#define BOXILIES_API
#endif

/* Of the Boxilies that exported it. */
#define BOXILIES_BOT_VERSION "0.0.0"

#ifdef __cplusplus
extern "C" {
#endif
/* NOLINTBEGIN(modernize-use-using): this is C. */

enum {
  BOXILIES_MAX_CELLS = 64,
  BOXILIES_MAX_HAND = 35,
  BOXILIES_MAX_MOVES = BOXILIES_MAX_HAND * 4 * BOXILIES_MAX_CELLS,
  BOXILIES_MAX_SIMULATIONS = 1000000,
  BOXILIES_MOVE_TEXT_SIZE = 12, /* Holds "35@h8r270" and its end. */
  BOXILIES_TEXT_SIZE = 1024,    /* Holds the text of any position. */
  BOXILIES_EMPTY = -1,
  BOXILIES_HOLE = -2
};

/* A call that fails changes nothing but boxilies_error(). */
typedef enum BoxiliesStatus {
  BOXILIES_OK = 0,
  BOXILIES_BAD_ARGUMENT = 1, /* A null pointer, a number out of range, or a game it can't play. */
  BOXILIES_ILLEGAL_MOVE = 2,
  BOXILIES_GAME_OVER = 3,
  BOXILIES_OUT_OF_MEMORY = 4,
  BOXILIES_FAILED = 5,
  BOXILIES_STOPPED = 6, /* By boxilies_stop(). */
  BOXILIES_OLD_PROCESSOR = 7
} BoxiliesStatus;

typedef struct BoxiliesGame BoxiliesGame;

/* The stone in `slot` of the mover's hand, turned clockwise by `turns` quarter turns. */
typedef struct BoxiliesMove {
  int slot, turns, cell;
} BoxiliesMove;

typedef struct BoxiliesChoice {
  BoxiliesMove move;
  float value;     /* For the mover: the chance of a win minus that of a loss. */
  float margin;    /* The expected final margin. */
  int simulations; /* Fewer than asked if the search proved its result. */
} BoxiliesChoice;

/* A level means the same on every game. These are the strengths 0.35, 0.7 and 0.9. */
typedef enum BoxiliesLevel {
  BOXILIES_EASY = 0,
  BOXILIES_MEDIUM = 1,
  BOXILIES_HARD = 2
} BoxiliesLevel;

typedef struct BoxiliesHint {
  BoxiliesMove move;
  float margin; /* The final margin for the player who makes the move. */
  int is_exact; /* If 0, it is the bot's estimate. */
} BoxiliesHint;

typedef struct BoxiliesStone {
  int owner;     /* A seat; BOXILIES_EMPTY for an empty cell or a played slot; or BOXILIES_HOLE. */
  int arrows[4]; /* North, east, south, west. */
} BoxiliesStone;

/* All that is needed to draw a position. */
typedef struct BoxiliesPosition {
  int columns, rows;
  int moves_made;
  int seat_to_move;
  int is_over;
  int margin; /* The first player's score minus the second's. */
  int hand_sizes[2];
  BoxiliesStone board[BOXILIES_MAX_CELLS];
  BoxiliesStone hands[2][BOXILIES_MAX_HAND];
} BoxiliesPosition;

typedef enum BoxiliesRotation {
  BOXILIES_ANY_TURN = 0,
  BOXILIES_HALF_TURNS = 1,
  BOXILIES_NO_TURNS = 2
} BoxiliesRotation;

/* What a game file says. */
typedef struct BoxiliesRules {
  int columns, rows; /* From 1 to 8. */
  uint64_t holes;    /* Bit i is set if cell i is a hole. */
  int rotation;      /* A BoxiliesRotation. */
  int hands_score;   /* If not 0, unplayed stones count too. */
  int hand_sizes[2];
  int hands[2][BOXILIES_MAX_HAND][4]; /* The arrows: north, east, south, west. */
} BoxiliesRules;

/* `deal` picks the stones if the game deals them, and is ignored otherwise. */
BOXILIES_API BoxiliesStatus boxilies_new_game(uint32_t deal, BoxiliesGame** game);
BOXILIES_API void boxilies_free_game(BoxiliesGame* game);
/* Why the last call on this game failed, or "". It is valid until the next call. For a null game,
 * why none could be made. */
BOXILIES_API const char* boxilies_error(const BoxiliesGame* game);

/* Starts another game, if the bot can play it. `master` can play any. */
BOXILIES_API BoxiliesStatus boxilies_set_rules(BoxiliesGame* game, const BoxiliesRules* rules);
/* Starts again with other stones: four numbers for each, north first, and as many stones as each
 * hand has now. A bot trained on dealt stones takes any official sets. */
BOXILIES_API BoxiliesStatus boxilies_set_stones(BoxiliesGame* game, const int* first_hand,
                                                const int* second_hand);
/* Writes the line that names this position completely: its deal, any set-up, and its moves. */
BOXILIES_API BoxiliesStatus boxilies_text(BoxiliesGame* game, char text[BOXILIES_TEXT_SIZE]);
/* Goes to the position of such a text: "4@b2 3@a1r90", or "deal=41 setup=(4@b2 1@a1*) 3@c1". A text
 * without a deal keeps the game's. "" is the start. */
BOXILIES_API BoxiliesStatus boxilies_set_moves(BoxiliesGame* game, const char* moves);
BOXILIES_API BoxiliesStatus boxilies_play(BoxiliesGame* game, BoxiliesMove move);
BOXILIES_API BoxiliesStatus boxilies_undo(BoxiliesGame* game);

BOXILIES_API BoxiliesStatus boxilies_position(BoxiliesGame* game, BoxiliesPosition* position);
/* The hand and the slot that the stone on `cell` came from, whoever owns it now. Both are
 * BOXILIES_EMPTY if no stone lies there. */
BOXILIES_API BoxiliesStatus boxilies_stone_on(BoxiliesGame* game, int cell, int* seat, int* slot);
/* Sets `total` to the number of legal moves, and writes up to `capacity` of them. */
BOXILIES_API BoxiliesStatus boxilies_legal_moves(BoxiliesGame* game, BoxiliesMove* moves,
                                                 int capacity, int* total);
/* The stones that a legal move would capture: bit i is set for cell i. */
BOXILIES_API BoxiliesStatus boxilies_captures(BoxiliesGame* game, BoxiliesMove move,
                                              uint64_t* cells);

/* These choose a move and don't play it. 0 simulations is the bare network. A search takes at most
 * 256 MB, or the export's `memory`. One by time goes on from the last, and ends early once no
 * other move can overtake its best. */
BOXILIES_API BoxiliesStatus boxilies_choose(BoxiliesGame* game, int simulations,
                                            BoxiliesChoice* choice);
BOXILIES_API BoxiliesStatus boxilies_choose_in_time(BoxiliesGame* game, double seconds,
                                                    BoxiliesChoice* choice);

/* `level` is a BoxiliesLevel. The move depends on the position and the seed, so draw one seed for
 * each game. */
BOXILIES_API BoxiliesStatus boxilies_choose_at_level(BoxiliesGame* game, int level, uint64_t seed,
                                                     BoxiliesMove* move);
/* The same for any level from 0, which is random, to 1. */
BOXILIES_API BoxiliesStatus boxilies_choose_at_strength(BoxiliesGame* game, double level,
                                                        uint64_t seed, BoxiliesMove* move);
/* Rates every legal move, the best first. It writes as boxilies_legal_moves() does, and may take a
 * few seconds where the solver nearly reaches. */
BOXILIES_API BoxiliesStatus boxilies_hints(BoxiliesGame* game, BoxiliesHint* hints, int capacity,
                                           int* total);
/* From another thread: makes the choice or the hints that are under way end with BOXILIES_STOPPED.
 * It doesn't wait for that. If there are none it returns 0, and has no effect on later calls. */
BOXILIES_API int boxilies_stop(BoxiliesGame* game);

/* Between text such as "3@b2r90" and a move. Only a legal move is parsed. */
BOXILIES_API BoxiliesStatus boxilies_parse_move(BoxiliesGame* game, const char* text,
                                                BoxiliesMove* move);
BOXILIES_API BoxiliesStatus boxilies_format_move(BoxiliesGame* game, BoxiliesMove move,
                                                 char text[BOXILIES_MOVE_TEXT_SIZE]);

/* NOLINTEND(modernize-use-using) */
#ifdef __cplusplus
}
#endif

#endif
