# One bot for every board and every stone, as master was made: each game of self-play draws its own.
# This is the recipe for `game: any`. standard.yaml explains the keys that other runs have too.
game: any

min_side: 1            # Sides 1 to 8 are weighted 1, 3, 27, 35, 23, 8, 1.8 and 1.2: small games are
max_side: 8            # cheap, and teach much that holds on large boards.
square_share: 0.6      # Of the boards are made square.
hole_share: 0.3        # Of the boards have holes, in up to a third of their cells.
standard_stones: 0.4   # The weights of standard sets,
official_stones: 0.3   # of random official sets,
free_stones: 0.3       # and of free stones in unequal hands.
max_arrows: 15         # On a side of a free stone. Each game draws its own limit, from 2 up.
rotations: all         # Or only any, half or none.

iterations: 1200
games_per_iteration: 3072  # Enough that on 64 cores the longest game holds up no iteration.

random_openings: 64    # No game gets more than 5/9 of its moves.
short_openings: 0.5
td_lambda: 0.7
simulations: 16
candidates: 8
c_scale: 3
margin_weight: 1
prior_temperature: 1.3

architecture: conv
width: 48
layers: 4

# A long run is held back by the noise of its targets and its steps. This batch has 147 shards.
batch_size: 2048
learning_rate: 0.004
weight_decay: 0.06
value_weight: 3        # A short search is only as good as the values that it compares.
reuse: 1.2
replay_size: 400_000
