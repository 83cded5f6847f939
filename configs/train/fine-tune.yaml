# What changes in four-by-four.yaml when a run starts from a conv bot, as with `--init master`. Such
# a run also takes three times the iterations.
batch_size: 512
learning_rate: 0.001  # Small steps keep what the bot knows.
