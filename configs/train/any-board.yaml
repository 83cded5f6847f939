# One bot for every board and every stone: each game of self-play draws its own.
game: any
