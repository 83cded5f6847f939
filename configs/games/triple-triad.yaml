# The basic rules of Triple Triad take the last three keys. These cards are made up, so put in your own.
# Triple Triad shows ten as A, and that is read too.
board: 3x3
stones:
  first: [[6, 2, 5, 3], [3, 7, 2, 6], [5, 4, 8, 1], [2, 6, 4, 7], [A, 3, 6, 8]]
  second: [[4, 6, 1, 6], [7, 3, 5, 4], [2, 8, 6, 3], [6, 5, 3, 7], [7, 9, A, 2]]
rotation: none          # A card can't be turned.
score: board_and_hand   # The card that is left over counts.
stone_rule: free        # Any numbers, and not sets of one to five arrows.
