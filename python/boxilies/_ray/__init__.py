"""The driver of a run's self-play on a Ray cluster."""
