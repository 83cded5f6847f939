# What changes in standard.yaml for a model that is written in Python, and for a set of games in
# four-by-four.yaml. For dealt stones or more than 10 cells, only margin_weight changes in any-stones.yaml.
margin_weight: 0           # A model needn't predict the margin.
iterations: 250
games_per_iteration: 1024  # One batch: each call of a model has a large fixed cost.
reuse: 3
