"""The fixed benchmark."""

import hashlib
import json

import pytest

import boxilies
from boxilies import BatchPolicy, Games, Player


def test_a_published_version_never_changes(root):
    digest = hashlib.sha256((root / "configs/suite/1.jsonl").read_bytes()).hexdigest()
    assert digest[:16] == "b99be44d8cdbf675"


def test_a_small_frame_skips_families_and_the_stored_wins_count(root):
    winning = {}
    for line in (root / "configs/suite/1.jsonl").read_text().splitlines():
        entry = json.loads(line)
        game = boxilies.Game.load(entry["game"])
        for position in entry["positions"] if entry["family"] == "cards" else []:
            winning[game.new_state(position["moves"])] = position["winning"][-1]
    frame = Games(max_side=4)
    known = {state.observation(games=frame).tobytes(): state for state in winning}

    def knows_cards(observations, masks):
        for observation, mask in zip(observations, masks, strict=True):
            state = known.get(observation.tobytes())
            yield (
                frame.to_frame(state, state.parse_move(winning[state])) if state else mask.argmax()
            )

    result = boxilies.evaluate_suite(Player(BatchPolicy(knows_cards), frame), threads=2)
    small, holes, cards, rules, large = result["families"]
    assert (cards["name"], cards["keeps_win"]["value"]) == ("cards", 1)
    for played in (small, rules):
        assert played["skipped"] is None
        assert played["keeps_win"]["value"] < 0.2
        assert played["score"]["high"] < 0.3
    for skipped in (holes, large):
        assert "frame" in skipped["skipped"]
        assert skipped["keeps_win"] is skipped["score"] is None


def test_a_bot_for_one_game_is_refused(smoke_run, cli):
    with pytest.raises(ValueError, match="no family"):
        boxilies.evaluate_suite(smoke_run)
    assert "no family" in cli("eval", smoke_run, "--suite", status=2).stderr
