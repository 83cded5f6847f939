# Every game deals each player a new official set: one stone each of 1 to 5 arrows, in any layout.
stones: random
