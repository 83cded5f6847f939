"""A loss, a scheduler and callbacks of the caller's own."""

import html
import multiprocessing
import os
import signal
import traceback

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.optim import lr_scheduler

import boxilies
from small_models import (
    GAME,
    TINY,
    bot_bytes,
    ownership_loss,
    rows_of,
    seeded,
    stop_at,
    with_everything,
)


def train(out, config=TINY, **arguments):
    return boxilies.train(config, out=out, verbose=False, **arguments)


def test_the_default_loss_is_an_ordinary_function(tmp_path):
    losses = [None, boxilies.default_loss, lambda *given: boxilies.default_loss(*given)]
    runs = [train(tmp_path / str(n), model=seeded(), loss=loss) for n, loss in enumerate(losses)]
    assert len(set(map(bot_bytes, runs))) == 1
    row = rows_of(runs[2])[-1]
    assert row["loss_total"] == pytest.approx(row["policy_loss"] + row["value_loss"], rel=1e-4)


def test_named_terms_are_learned_and_reach_the_metrics_the_report_and_tensorboard(tmp_path):
    model = seeded(owners=True)
    before = model.owners.weight.clone()
    run = train(tmp_path, model=model, loss=ownership_loss, iterations=12, learning_rate=0.01)
    terms = [row["loss_mine"] for row in rows_of(run) if "policy_loss" in row]
    assert terms[-1] < 0.9 * terms[0]
    assert not torch.equal(before, model.owners.weight)
    assert "loss_mine" in (run / "report.html").read_text()
    events = EventAccumulator(str(run)).Reload()
    [tag] = [tag for tag in events.Tags()["scalars"] if tag.endswith("mine")]
    assert [event.value for event in events.Scalars(tag)] == pytest.approx(terms, rel=1e-4)


@pytest.mark.parametrize("game", ["standard", "ring", "any-stones", boxilies.Games(max_side=3)])
def test_a_loss_gets_all_of_a_row_under_one_symmetry(game, tmp_path):
    game = boxilies.Game.load(game) if isinstance(game, str) else game
    batches = []

    def loss(outputs, batch):
        batches.append(batch)
        return boxilies.default_loss(outputs, batch)

    train(tmp_path, model=seeded(game=game), game=game, loss=loss, iterations=3)
    last_moves = 0
    for row in batches[-1]:
        parts = {key: row.observations[part] for key, part in game.observation_layout.items()}
        assert torch.equal(row.ownership != 0, parts["mine"] + parts["theirs"] + parts["empty"] > 0)
        assert row.masks[row.action]
        assert not row.policy[~row.masks].any()
        assert row.action_values[~row.masks].isnan().all()
        assert row.value == row.margin.sign()
        assert -1 <= row.search_value <= 1
        if parts["empty"].sum() == 1:
            last_moves += 1
            assert (row.ownership[parts["mine"] + parts["empty"] > 0] == 1).all()
    assert last_moves > 0


def raising(outputs, batch):
    raise KeyError("in my loss")


@pytest.mark.parametrize(
    ("loss", "error", "said"),
    [
        (lambda out, batch: out[1], ValueError, r"must be a scalar, but has shape \(64, 1\)"),
        (lambda out, batch: out[1].mean().detach(), ValueError, "has no gradient"),
        (lambda out, batch: out[1].mean() * torch.nan, ValueError, "loss is not finite"),
        (lambda out, batch: {"total": out[1].mean() / 0, "a": torch.inf}, ValueError, "term 'a'"),
        (lambda out, batch: {"mine": out[1].mean()}, ValueError, "needs a 'total'"),
        (lambda out, batch: None, TypeError, "scalar tensor, not NoneType"),
        (raising, KeyError, "in my loss"),
    ],
)
def test_a_bad_loss_is_named_and_the_last_checkpoint_stays(loss, error, said, tmp_path):
    def good(outputs, batch):
        return boxilies.default_loss(outputs, batch)

    train(tmp_path, model=seeded(), loss=good, progress=stop_at(3))
    saved = bot_bytes(tmp_path)
    with pytest.raises(error, match=said) as caught:
        train(tmp_path, model=seeded(), loss=loss, resume=True)
    assert ("in raising" in "".join(traceback.format_exception(caught.value))) == (loss is raising)
    assert bot_bytes(tmp_path) == saved
    assert rows_of(train(tmp_path, model=seeded(), loss=good, resume=True))[-1]["iteration"] == 6


def test_an_output_that_nothing_trains_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"nothing would train the model's output 3.*pass loss="):
        train(tmp_path, model=seeded(owners=True))


@pytest.mark.parametrize("part", ["loss", "scheduler"])
def test_a_hook_needs_a_model(part, tmp_path):
    with pytest.raises(ValueError, match=f"a {part} needs its model"):
        train(tmp_path, **{part: with_everything(GAME)[part]})


def test_a_scheduler_sets_the_rate_of_each_iteration(tmp_path):
    run = train(tmp_path, model=with_everything)
    rates = [row["learning_rate"] for row in rows_of(run) if "learning_rate" in row]
    assert rates == pytest.approx([0.01, 0.01, 0.005, 0.005, 0.0025])


def test_a_scheduler_of_another_optimizer_is_refused(tmp_path):
    parts = with_everything(GAME) | {"scheduler": with_everything(GAME)["scheduler"]}
    with pytest.raises(ValueError, match="scheduler must be one of the optimizer"):
        train(tmp_path / "run", **parts)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    "schedule",
    [
        lambda each: lr_scheduler.LambdaLR(each, lambda step: 0.8**step),
        lambda each: lr_scheduler.OneCycleLR(each, 0.02, total_steps=6),
        lambda each: lr_scheduler.ReduceLROnPlateau(each, patience=0, threshold=0.5),
        lambda each: lr_scheduler.MultiStepLR(each, [1, 3]),
        lambda each: lr_scheduler.SequentialLR(
            each, [lr_scheduler.LinearLR(each), lr_scheduler.CosineAnnealingLR(each, 4)], [3]
        ),
    ],
)
def test_each_kind_of_scheduler_resumes(schedule, tmp_path):
    def run(out, **arguments):
        model = seeded()
        optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
        parts = {"optimizer": optimizer, "scheduler": schedule(optimizer)}
        return train(tmp_path / out, model=model, **parts, **arguments)

    run("broken", progress=stop_at(3))
    assert bot_bytes(run("broken", resume=True)) == bot_bytes(run("whole"))


@pytest.mark.parametrize("lacking", ["loss", "scheduler"])
def test_a_resume_that_lacks_a_hook_is_refused(lacking, tmp_path):
    train(tmp_path, model=with_everything, progress=stop_at(3))
    parts = with_everything(GAME)
    del parts[lacking]
    with pytest.raises(ValueError, match=lacking):
        train(tmp_path, resume=True, **parts)
    assert len(rows_of(tmp_path)) == 3


PAST = TINY | {"iterations": 10, "checkpoints": 5, "opponents": ["past"], "opponent_share": 0.5}


def train_until_killed(out):
    def kill(row):
        if row["iteration"] == 7:
            os.kill(os.getpid(), signal.SIGKILL)

    train(out, PAST, model=with_everything, progress=kill)


def test_a_killed_run_with_a_loss_a_scheduler_and_past_opponents_ends_the_same(tmp_path):
    child = multiprocessing.get_context("spawn").Process(
        target=train_until_killed, args=[tmp_path / "killed"]
    )
    child.start()
    child.join()
    assert child.exitcode == -signal.SIGKILL
    resumed = train(tmp_path / "killed", None, model=with_everything, resume=True)
    whole = train(tmp_path / "whole", PAST, model=with_everything)
    assert bot_bytes(resumed) == bot_bytes(whole)
    for key in ("loss_mine", "score_against_past", "learning_rate"):
        assert [row[key] for row in rows_of(resumed)[1:]] == [
            row[key] for row in rows_of(whole)[1:]
        ]


def test_a_callback_stops_a_built_in_run_and_changes_nothing_else(tmp_path):
    run = train(tmp_path / "stopped", "smoke", **TINY, progress=stop_at(3))
    assert len(rows_of(run)) == 3
    assert (run / "checkpoints/000003.safetensors").exists()
    train(run, None, resume=True)
    assert bot_bytes(run) == bot_bytes(train(tmp_path / "whole", "smoke", **TINY))


def test_a_callback_adds_metrics_and_their_names_stay_text(tmp_path):
    def progress(row):
        row["<b>twice"] = torch.tensor(2 * row["iteration"])
        return {"once": row["iteration"]}

    run = train(tmp_path, "smoke", **TINY, progress=progress)
    assert [(row["once"], row["<b>twice"]) for row in rows_of(run)] == [
        (n, 2 * n) for n in range(1, 7)
    ]
    report = (run / "report.html").read_text()
    assert "<b>twice" in html.unescape(report)
    assert "<b>twice" not in report
    events = EventAccumulator(str(run)).Reload()
    [tag] = [tag for tag in events.Tags()["scalars"] if tag.endswith("once")]
    assert [event.value for event in events.Scalars(tag)] == [1, 2, 3, 4, 5, 6]


def test_a_callback_changes_the_opponents_and_a_resume_keeps_them(tmp_path):
    def progress(row):
        if row["iteration"] == 2:
            row |= {"opponents": ["greedy"], "opponent_share": 0.5}

    whole = train(tmp_path / "whole", "smoke", **TINY, progress=progress)
    assert ["score_against_greedy" in row for row in rows_of(whole)] == [False] * 2 + [True] * 4
    broken = tmp_path / "broken"
    train(broken, "smoke", **TINY, progress=lambda row: (progress(row), stop_at(3)(row)))
    assert bot_bytes(train(broken, None, resume=True)) == bot_bytes(whole)


@pytest.mark.parametrize(
    ("response", "said"),
    [
        ({"opponent_share": 2}, "from 0 to 1"),
        ({"opponent_share": 0.5}, "no opponents"),
        ({"opponents": ["nobody"]}, "the opponent 'nobody'"),
        ({"elo": 1}, "a metric of Boxilies' own"),
    ],
)
def test_a_bad_response_is_named_and_the_run_resumes(response, said, tmp_path):
    with pytest.raises(ValueError, match=said):
        train(tmp_path, "smoke", **TINY, progress=lambda row: row["iteration"] == 3 and response)
    assert len(rows_of(train(tmp_path, None, resume=True))) == 6
