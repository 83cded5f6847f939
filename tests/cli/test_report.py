"""A real run's events in TensorBoard's own reader."""

import json

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator


@pytest.fixture
def metrics(smoke_run):
    return [json.loads(line) for line in (smoke_run / "metrics.jsonl").read_text().splitlines()]


def test_tensorboard_reads_the_metrics(smoke_run, metrics):
    events = EventAccumulator(str(smoke_run)).Reload()
    for tag in ("strength/elo", "loss/policy_loss", "throughput/simulations_per_second"):
        key = tag.split("/")[1]
        wanted = {row["iteration"]: row[key] for row in metrics if key in row}
        assert wanted
        assert {event.step: event.value for event in events.Scalars(tag)} == pytest.approx(wanted)


def test_events_have_the_real_time(smoke_run):
    events = EventAccumulator(str(smoke_run)).Reload()
    times = [events.FirstEventTimestamp()] + [
        event.wall_time for event in events.Scalars("progress/games")
    ]
    assert times == sorted(times)
    assert times == pytest.approx(
        [(smoke_run / "config.yaml").stat().st_mtime] * len(times), abs=600
    )


def test_the_learning_curve_rises_from_the_untrained_network(smoke_run):
    rows = [json.loads(line) for line in (smoke_run / "metrics.jsonl").read_text().splitlines()]
    graded = [row for row in rows if "lead" in row]
    assert graded[0]["steps"] == 0
    assert graded[0]["lead_low"] < graded[0]["lead"] < graded[0]["lead_high"] < graded[-1]["lead"]
    curve = EventAccumulator(str(smoke_run)).Reload().Scalars("strength_by_games/lead")
    assert [event.step for event in curve] == [0] + [row["games"] for row in graded[1:]]
    assert "<polygon" in (smoke_run / "report.html").read_text()
