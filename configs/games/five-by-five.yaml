# Twenty-five cells and three standard sets for each player: 13 stones go down against 12.
board: 5x5
stones:
  - [1, 0, 0, 0]
  - [1, 0, 1, 0]
  - [2, 1, 0, 0]
  - [1, 1, 1, 1]
  - [2, 1, 1, 1]
  # The second set: slots 6 to 10.
  - [1, 0, 0, 0]
  - [1, 0, 1, 0]
  - [2, 1, 0, 0]
  - [1, 1, 1, 1]
  - [2, 1, 1, 1]
  # The third set: slots 11 to 15.
  - [1, 0, 0, 0]
  - [1, 0, 1, 0]
  - [2, 1, 0, 0]
  - [1, 1, 1, 1]
  - [2, 1, 1, 1]
