format_version: 1
seed: 0
iterations: 3
games_per_iteration: 16
time_limit: 0
checkpoints: 1
random_openings: 2
short_openings: 0
td_lambda: 1
search: gumbel
simulations: 16
margin_weight: 0
prior_temperature: 1.3
optimism: 0
candidates: 8
c_scale: 0.4
c_puct: 1.5
noise_share: 0.25
noise_concentration: 10
temperature: 0.5
architecture: custom
batch_size: 16
learning_rate: 0.001
weight_decay: 0.1
reuse: 3
replay_size: 32
game:
  board: |
    ..
    ..
  stones:
    - [1, 0, 0, 0]
    - [1, 0, 1, 0]
    - [2, 1, 0, 0]
    - [1, 1, 1, 1]
    - [2, 1, 1, 1]
  rotation: any
  score: board
  stone_rule: official
