// A host in C++11 without exceptions: it meets an error, and stops a search from another thread.
#include <cstdio>
#include <thread>

#include "boxilies_bot.h"

int main() {
  BoxiliesGame* game = nullptr;
  BoxiliesChoice choice;
  if (boxilies_new_game(0, &game) != BOXILIES_OK) return 1;
  if (boxilies_set_moves(game, "nonsense") != BOXILIES_ILLEGAL_MOVE) return 2;
  std::thread other([game] {
    while (boxilies_stop(game) == 0) std::this_thread::yield();
  });
  if (boxilies_choose_in_time(game, 1000, &choice) == BOXILIES_STOPPED) std::puts("stopped");
  other.join();
  boxilies_free_game(game);
}
