format_version: 2
seed: 0
threads: auto
device: auto
precision: auto
evaluator: auto
iterations: 3
games_per_iteration: 64
time_limit: 0
checkpoints: 1
random_openings: 3
short_openings: auto
td_lambda: 1
search: gumbel
simulations: 16
margin_weight: 1
prior_temperature: 1.3
optimism: 0
candidates: 8
c_scale: 0.4
c_puct: auto
noise_share: auto
noise_concentration: auto
temperature: auto
opponents: []
opponent_share: auto
teacher: none
architecture: mlp
width: 16
layers: 1
symmetric: true
batch_size: 16
learning_rate: 0.02
weight_decay: 0.1
value_weight: 0.5
reuse: 1.4
replay_size: 32
game:
  board: |
    ...
    ...
  stones:
    - [1, 0, 0, 0]
    - [1, 0, 1, 0]
    - [2, 1, 0, 0]
    - [1, 1, 1, 1]
    - [2, 1, 1, 1]
  rotation: any
  score: board
  stone_rule: official
