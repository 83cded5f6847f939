"""Whatever a release offered is still on offer."""

import json
import pickle
import runpy
from pathlib import Path

import numpy as np

STORED = Path(__file__).parents[1] / "data/stored/version-1"


def test_nothing_of_the_first_release_is_gone(program, root):
    offered = runpy.run_path(str(Path(__file__).with_name("interface.py")))["interface_of"](
        program, root
    )
    released = json.loads((STORED / "interface.json").read_text())
    assert all(released.values())
    gone = {key: set(items) - set(offered.get(key, [])) for key, items in released.items()}
    assert {key: items for key, items in gone.items() if items} == {}


def test_the_first_releases_pickles_go_on_as_they_did():
    saved = pickle.loads((STORED / "objects.pickle").read_bytes())
    assert [saved[name].move(saved["state"]) for name in ("bot", "player")] == saved["moves"]
    assert list(saved["bot"].to_torch().state_dict()) == saved["parameters"]
    for name, observations in saved["observations"].items():
        envs = saved[name]
        for wanted in observations:
            np.testing.assert_array_equal(envs.step(envs.sample_actions())[0], wanted)
