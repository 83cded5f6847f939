/* example [SIMULATIONS [DEAL]]
 *
 * Answers each line of standard input, the text of a position, with the bot's move. An empty line
 * is the start. A bad line gets its error as the answer, and the exit status is then 2. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "boxilies_bot.h"

enum { LONGEST_LINE = 1 << 16 };

/* Returns the line's length, of which at most LONGEST_LINE is kept, or -1 at the end. */
static long read_line(char line[LONGEST_LINE + 1]) {
  static int byte = 0;
  long length = 0;
  const int after_return = byte == '\r';
  byte = getchar();
  if (after_return && byte == '\n') byte = getchar();
  if (byte == EOF) return -1;
  for (; byte != EOF && byte != '\n' && byte != '\r'; byte = getchar()) {
    if (length < LONGEST_LINE) line[length] = byte == 0 ? '?' : (char)byte;
    ++length;
  }
  line[length < LONGEST_LINE ? length : LONGEST_LINE] = '\0';
  return length;
}

static long long whole_number(const char* text, const char* name, long long most) {
  char* end = NULL;
  errno = 0;
  const long long number = strtoll(text, &end, 10);
  if (errno == 0 && end != text && *end == '\0' && number >= 0 && number <= most) return number;
  fprintf(stderr, "error: %s must be a whole number from 0 to %lld, not '%s'\n", name, most, text);
  exit(2);
}

int main(int argc, char** argv) {
  if (argc > 3) {
    fprintf(stderr, "usage: %s [SIMULATIONS [DEAL]] < positions\n", argv[0]);
    return 2;
  }
  const long long simulations =
      argc > 1 ? whole_number(argv[1], "SIMULATIONS", BOXILIES_MAX_SIMULATIONS) : 256;
  const long long deal = argc > 2 ? whole_number(argv[2], "DEAL", UINT32_MAX) : 0;
  BoxiliesGame* game = NULL;
  if (boxilies_new_game((uint32_t)deal, &game) != BOXILIES_OK) {
    fprintf(stderr, "error: %s\n", boxilies_error(NULL));
    return 1;
  }

  static char line[LONGEST_LINE + 1];
  /* It is empty unless the game deals its stones. */
  char start[BOXILIES_TEXT_SIZE] = "";
  boxilies_text(game, start);
  const int lines_name_deals = start[0] != '\0' && argc <= 2;
  int status = 0;
  for (long number = 1, length; (length = read_line(line)) >= 0; ++number) {
    BoxiliesChoice choice;
    char move[BOXILIES_MOVE_TEXT_SIZE];
    const char* fault = length > LONGEST_LINE ? "the line is too long" : NULL;
    if (lines_name_deals && strchr(line, '@') && !strstr(line, "deal=")) {
      fault = "this game deals its stones, so start the moves with deal=N, or give DEAL";
    }
    if (!fault && boxilies_set_moves(game, start) == BOXILIES_OK &&
        boxilies_set_moves(game, line) == BOXILIES_OK &&
        boxilies_choose(game, (int)simulations, &choice) == BOXILIES_OK &&
        boxilies_format_move(game, choice.move, move) == BOXILIES_OK) {
      puts(move);
    } else {
      printf("error: line %ld: %s\n", number, fault ? fault : boxilies_error(game));
      status = 2;
    }
    /* The caller may be waiting for this answer before it sends the next line. */
    fflush(stdout);
  }
  boxilies_free_game(game);
  return ferror(stdout) ? 1 : status;
}
