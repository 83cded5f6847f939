# The default. A setting that is left out, or is `auto`, follows the board and the stones.
# A run's config.yaml lists every setting with the value that it took: copy that to make your own.
game: standard
