# One bot for every pairing of official sets: each game deals both players new ones. This is the
# recipe of an mlp for dealt stones or more than 10 cells. standard.yaml explains every key.
# n is the number of cells; in the first two formulas it counts as at least 9.
game: any-stones

# There is far more to learn, so the run takes several times as long, whatever the board.
iterations: auto           # 4500 / n
games_per_iteration: auto  # 18432 / n

simulations: auto          # 1.25 n, from 16 to 48
candidates: auto           # Half the simulations, and at most 16.
margin_weight: 1
prior_temperature: 1.3
c_scale: 0.4

architecture: mlp
symmetric: false           # A symmetric one starts faster, but ends level in a run this long.
width: auto                # 160, and 192 above 16 cells.
layers: 2

batch_size: 1024
learning_rate: 0.005
weight_decay: 0.1
reuse: auto                # A tenth of the simulations: then learning takes as long as playing.
replay_size: 60_000
