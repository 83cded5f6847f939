# The printed game, with this project's choice of stones.
board: 3x3
