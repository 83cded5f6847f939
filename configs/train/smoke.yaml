# The whole loop in a few seconds, to see that it works. standard.yaml explains the settings.
game: standard
iterations: 30
games_per_iteration: 256
checkpoints: 3
architecture: mlp
width: 64
batch_size: 256
replay_size: 8_000
