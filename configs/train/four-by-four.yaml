# Two sets each on 4x4, which is beyond the solver until the late game. This is the recipe of a conv
# network for one game, and the default above 10 cells. standard.yaml explains every key.
game: four-by-four

# A game of n cells costs its moves times their cells.
iterations: auto           # 4000 / n, from 83 to 250
games_per_iteration: auto  # 4096 / n, and at most 512

short_openings: 0.5
td_lambda: 0.85            # Below 1, a value also learns from its position's own search.
simulations: 12            # More games count for more than deeper thought,
candidates: 6
c_scale: 3                 # so long as a short search's verdict is trusted.
margin_weight: 1
prior_temperature: 1.3

architecture: conv         # It plays every game.
width: 48                  # Rounded up to a multiple of 16.
layers: 4

batch_size: 256
learning_rate: 0.004
weight_decay: 0.05
value_weight: 3            # A short search is only as good as the values that it compares.
reuse: 1.5
replay_size: 50_000
