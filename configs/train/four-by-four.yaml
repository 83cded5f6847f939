# Two sets each on 4x4, which is beyond the solver until the late game.
game: four-by-four
