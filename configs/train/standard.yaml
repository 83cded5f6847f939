# The recipe for fixed stones on up to 10 cells. Copy it and change what you like. A key that is left
# out, or is `auto`, takes its value from the recipe that suits the game and the network.
game: standard

# The run
seed: 0                   # The same seed gives the same bot, on any number of threads.
iterations: 300           # Rounds of self-play and learning.
games_per_iteration: 640
checkpoints: 10           # Milestones, at which the run grades itself and keeps its bot.
time_limit: 0             # Seconds, after which it saves and stops; 0 is none.

# The machine
threads: auto             # All cores.
device: auto              # cpu, cuda or cuda:N; auto is the CPU.
precision: auto           # float32 or bfloat16, for the learner's products. On a CPU, auto is float32.
evaluator: auto           # For self-play: kernel, or with `device: cuda` libtorch.

# Self-play
random_openings: auto     # Up to 5/9 of a game's moves. Self-play alone seldom meets odd positions.
short_openings: 0         # The share of games that start with at most 3 random moves.
td_lambda: 1              # A position learns the game's result, and not its own search's value.
search: gumbel            # Or puct. Gumbel improves the policy even with few simulations.
simulations: 16           # For each move.
margin_weight: 1          # What the margin counts for beside winning.
prior_temperature: 1.3    # Above 1, a move that the network has written off still gets a look.
optimism: 0               # Above 0, a position's value leans to its best moves.
candidates: 8             # Gumbel: the moves considered at the root.
c_scale: 0.4              # Gumbel: how much values count against priors.
c_puct: 1.5               # PUCT: how much priors count against values.
noise_share: 0.25         # PUCT: of Dirichlet noise in the root's priors.
noise_concentration: 10   # PUCT: of that noise, summed over the moves.
temperature: 0.5          # PUCT: of the choice by visits.
opponents: []             # Any players, or `past` for the run's own milestones.
opponent_share: 0.25      # Of the games are against them.
teacher: none             # A player that makes every move, in place of self-play.

# The network
architecture: mlp         # It plays only this board, and is several times as quick as conv.
symmetric: true           # The symmetries of the board share the weights.
width: auto               # 512, and 320 where stones can't be turned, as fewer weights are shared.
layers: 0                 # Residual layers. More width teaches more in the same time.

# Learning
batch_size: 512
learning_rate: 0.005      # Its peak. It falls to 0 over the last three quarters of the run.
weight_decay: 0.1         # Decoupled, as in AdamW.
value_weight: 0.5         # What the value's loss counts for beside the policy's.
reuse: 1.4                # Samples learned for each position played.
replay_size: 60_000       # The newest positions, from which batches are drawn.
