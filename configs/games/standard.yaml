# The printed game, with this project's choice of stones. Every value here is the default, so a
# game file of your own needs only the keys that differ. See docs/rules.md.

# A dot is a cell and an x a hole. A size such as 4x4 (columns x rows) works too.
board: |
  ...
  ...
  ...

# One list serves both players. The numbers are the arrows north, east, south and west.
stones:
  - [1, 0, 0, 0]
  - [1, 0, 1, 0]
  - [2, 1, 0, 0]
  - [1, 1, 1, 1]
  - [2, 1, 1, 1]

rotation: any         # any | half | none
score: board          # board | board_and_hand
stone_rule: official  # official: whole sets of 1 to 5 arrows | free: 0 to 15 a side
