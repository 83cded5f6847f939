# One bot for every pairing of official sets: each game deals both players new ones.
game: any-stones
