format_version: 2
seed: 0
threads: auto
device: auto
precision: auto
evaluator: auto
iterations: 3
games_per_iteration: 4
time_limit: 0
checkpoints: 1
random_openings: 5
short_openings: 0.5
td_lambda: 0.85
search: gumbel
simulations: 12
margin_weight: 1
prior_temperature: 1.3
optimism: 0
candidates: 6
c_scale: 3
c_puct: auto
noise_share: auto
noise_concentration: auto
temperature: auto
architecture: conv
width: 16
layers: 0
batch_size: 8
learning_rate: 0.004
weight_decay: 0.05
reuse: 1.5
replay_size: 16
rows: auto
columns: auto
slots: auto
weights: [2, 1]
exclude: [{"games": "any", "max_side": 2}]
game:
  - {"board": ["...", "...", "..."], "stones": "random", "rotation": "any", "score": "board", "stone_rule": "official"}
  - {"board": ["...", ".x.", "..."], "stones": [[1, 0, 0, 0], [1, 0, 1, 0], [2, 1, 0, 0], [1, 1, 1, 1], [2, 1, 1, 1]], "rotation": "any", "score": "board", "stone_rule": "official"}
