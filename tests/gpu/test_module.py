"""A user's module on a GPU."""

MODEL = """
import torch
if not torch.cuda.is_available():
    torch.cuda._lazy_init = lambda: None  # PyTorch's Python side doesn't know the stand-in.
game = boxilies.Game.load("standard")
batches = []

class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.body = torch.nn.Sequential(
            torch.nn.Linear(game.observation_size, 64), torch.nn.ReLU(),
            torch.nn.Linear(64, game.action_count + 1))

    def forward(self, observations, masks):
        batches.append((self.training, len(observations)))
        out = self.body(observations)
        return out[:, 1:].masked_fill(~masks, -1e9), out[:, 0].tanh()

torch.manual_seed(0)
"""


def test_it_learns_there_and_goes_on_with_a_cpu(in_python):
    rows = in_python(f"""{MODEL}
result = []
settings = dict(out="run", games_per_iteration=256, batch_size=128, progress=result.append)
boxilies.train(model=Net().to("cuda"), iterations=12, checkpoints=1, **settings)
boxilies.train(model=Net(), iterations=13, resume=True, **settings)
""")
    assert [row["iteration"] for row in rows] == [*range(1, 14)]
    assert rows[11]["lead_low"] > rows[0]["lead_high"]
    assert rows[12]["value_loss"] < rows[1]["value_loss"] - 0.1
    assert rows[12]["lead_low"] > rows[0]["lead_high"]


def test_it_gets_batches_of_thousands_and_no_step_waits(in_python, stand_in):
    runs = in_python(f"""{MODEL}
result = []
for reuse in (1, 3):
    batches.clear()
    model, before = Net().to("cuda"), traffic()
    boxilies.train(model=model, out=str(reuse), iterations=2, checkpoints=1,
                   reuse=reuse, batch_size=64)
    steps = sum(is_training for is_training, size in batches)
    # Each call to evaluate has one upload and one wait.
    beyond = {{key: count - before[key] - len(batches) + steps for key, count in traffic().items()}}
    result.append(beyond | dict(steps=steps, largest=max(size for _, size in batches)))
""")
    short, long = runs
    assert short["largest"] > 4000
    assert long["steps"] > short["steps"] + 100
    assert long["waits"] == short["waits"]
    assert long["uploads"] - short["uploads"] == long["steps"] - short["steps"]
