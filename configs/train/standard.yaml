game: standard
