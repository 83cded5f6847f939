/* duel [SEED]: one game of the easy level against the hard one. */
#include <stdio.h>
#include <stdlib.h>

#include "boxilies_bot.h"

int main(int argc, char** argv) {
  const uint64_t seed = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;
  const int levels[2] = {BOXILIES_EASY, BOXILIES_HARD};
  BoxiliesGame* game = NULL;
  BoxiliesPosition position;
  if (boxilies_new_game((uint32_t)seed, &game) != BOXILIES_OK) {
    fprintf(stderr, "error: %s\n", boxilies_error(NULL));
    return 1;
  }

  while (boxilies_position(game, &position) == BOXILIES_OK && !position.is_over) {
    BoxiliesMove move;
    uint64_t captured = 0;
    char text[BOXILIES_MOVE_TEXT_SIZE];
    if (boxilies_choose_at_level(game, levels[position.seat_to_move], seed, &move) != BOXILIES_OK ||
        boxilies_captures(game, move, &captured) != BOXILIES_OK ||
        boxilies_format_move(game, move, text) != BOXILIES_OK ||
        boxilies_play(game, move) != BOXILIES_OK) {
      fprintf(stderr, "error: %s\n", boxilies_error(game));
      boxilies_free_game(game);
      return 1;
    }
    printf("%s", text);
    for (int cell = 0; cell < BOXILIES_MAX_CELLS; ++cell) {
      if (captured >> cell & 1) {
        printf(" x%c%d", 'a' + cell % position.columns, 1 + cell / position.columns);
      }
    }
    putchar('\n');
  }
  printf("margin %+d\n", position.margin);
  boxilies_free_game(game);
  return 0;
}
