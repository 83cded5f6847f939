# Sixteen cells and two standard sets for each player, who places eight of the ten stones.
board: 4x4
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
