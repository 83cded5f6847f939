format_version: 1
seed: 0
threads: 1
device: auto
precision: auto
evaluator: kernel
iterations: 6
games_per_iteration: 16
time_limit: 0
checkpoints: 1
random_openings: 3
search: gumbel
simulations: 16
margin_weight: 0.3
prior_temperature: 1.6
candidates: 8
c_scale: 1
c_puct: 1.5
noise_share: 0.25
noise_concentration: 10
temperature: 0.5
width: 4
layers: 1
batch_size: 16
learning_rate: 0.005
weight_decay: 0.01
reuse: 1.7
replay_size: 100
game:
  board: |
    ..x
    ...
  stones:
    - {name: "Zoë", arrows: [2, 1, 0, 0]}
    - [1, 0, 1, 0]
    - [0, 0, 0, 3]
  rotation: any
  score: board
  stone_rule: free
