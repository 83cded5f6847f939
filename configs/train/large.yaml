# For a GPU: any-board.yaml with a network of 29 times master's arithmetic. Its bot plays and exports
# like any other. These values follow that recipe's proportions, and have not been tuned.
game: any
device: cuda

iterations: 1000
games_per_iteration: 16_384  # Four times those in flight, so few batches are partly empty.

architecture: conv
width: 192
layers: 8

batch_size: 4096
learning_rate: 0.002
weight_decay: 0.04
replay_size: 2_000_000
