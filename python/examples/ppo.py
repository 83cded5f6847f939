"""PPO on the vector environment, where every episode is another game.

The agent is a transformer over the frame's tokens, and plays against greedy and careful players.
"""

import argparse

import numpy as np

import boxilies

try:
    import torch
    from torch import Tensor, nn
except ModuleNotFoundError as error:
    raise SystemExit(f"{error}; install it with scripts/test or pip install torch") from error

ENVS, STEPS, EPOCHS, MINIBATCHES = 256, 8, 2, 8
LEARNING_RATE, GAE_LAMBDA, CLIP, VALUE_WEIGHT, ENTROPY_WEIGHT = 3e-3, 0.7, 0.2, 0.5, 0.01
UPDATES = 150


class Agent(nn.Module):
    """A move's logit is the product of its turned stone's query and its cell's key."""

    def __init__(self, games: boxilies.Games, width: int = 32) -> None:
        super().__init__()
        self.games, self.cells = games, games.rows * games.columns
        self.neighbours = nn.Buffer(torch.tensor(games.neighbours), persistent=False)
        features = len(games.token_features)
        self.cell = nn.Sequential(
            nn.Linear(5 * features, width), nn.ReLU(), nn.Linear(width, width)
        )
        self.stone = nn.Sequential(nn.Linear(features, width), nn.ReLU(), nn.Linear(width, width))
        self.body = nn.TransformerEncoderLayer(
            width, 2, 2 * width, 0, batch_first=True, norm_first=True
        )
        self.query = nn.Sequential(nn.Linear(4, width), nn.ReLU(), nn.Linear(width, width))
        self.key, self.value = nn.Linear(width, width), nn.Linear(width, 1)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        tokens = self.games.tokens(observations)
        is_there = tokens[..., 4:7].sum(-1, True)  # Mine, theirs or empty: no hole or played stone.
        # Only the order of the arrows counts, so each position gets a scale of its own.
        arrows = tokens[..., :4] / tokens[..., :4].amax((1, 2), True).clamp(1)
        tokens = torch.cat([2 * arrows, tokens[..., 4:8], tokens[..., 8:] / 4], -1) * is_there
        cells, stones = tokens.tensor_split([self.cells], 1)
        beside = cells[:, self.neighbours] * (self.neighbours >= 0)[..., None]
        hidden = torch.cat(
            [self.cell(torch.cat([cells, beside.flatten(2)], 2)), self.stone(stones)], 1
        )
        hidden = self.body(hidden, src_key_padding_mask=is_there[..., 0] == 0)

        mine = stones[:, : self.games.slots, :4]
        queries = self.query(torch.stack([mine.roll(turns, -1) for turns in range(4)], 2)).flatten(
            1, 2
        )
        logits = (queries @ self.key(hidden[:, : self.cells]).mT).flatten(1) / 4
        value = self.value((hidden * is_there).sum(1) / is_there.sum(1))[:, 0]
        return logits.masked_fill(~masks, -1e9), value


def train(agent: Agent, games: boxilies.Games, updates: int) -> None:
    envs = boxilies.VectorEnv(
        games,
        ENVS,
        opponent=["greedy", "careful"],
        opponent_weights=[3, 1],
        reward="margin",
        autoreset_mode="same_step",
        random_openings=4,
        dtype=np.float32,
    )
    optimizer = torch.optim.Adam(agent.parameters(), LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, updates)
    seen = torch.from_numpy(envs.reset(seed=0)[0])
    for update in range(updates):
        rollout = []
        with torch.no_grad():
            for _ in range(STEPS):
                masks = torch.from_numpy(envs.action_masks())
                logits, value = agent(seen, masks)
                policy = torch.distributions.Categorical(logits=logits)
                action = policy.sample()
                after, reward, ended = map(torch.from_numpy, envs.step(action.numpy())[:3])
                rollout.append(
                    (seen, masks, action, policy.log_prob(action), value, reward / 4, ~ended)
                )
                seen = after
            observations, masks, actions, old, values, rewards, goes_on = map(
                torch.stack, zip(*rollout, strict=True)
            )
            later, advantages = (
                agent(seen, torch.from_numpy(envs.action_masks()))[1],
                torch.zeros(STEPS + 1, ENVS),
            )
            for step in reversed(range(STEPS)):
                ahead = goes_on[step] * (later + GAE_LAMBDA * advantages[step + 1])
                advantages[step], later = rewards[step] + ahead - values[step], values[step]
        batch = [
            each[:STEPS].flatten(0, 1)
            for each in (observations, masks, actions, old, advantages, values)
        ]

        for _ in range(EPOCHS):
            for rows in torch.randperm(STEPS * ENVS).chunk(MINIBATCHES):
                observation, mask, action, before, advantage, guess = (each[rows] for each in batch)
                logits, value = agent(observation, mask)
                policy = torch.distributions.Categorical(logits=logits)
                ratio = (policy.log_prob(action) - before).exp()
                gain = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
                surrogate = torch.minimum(ratio * gain, ratio.clamp(1 - CLIP, 1 + CLIP) * gain)
                error = (value - (guess + advantage)).square()
                loss = (VALUE_WEIGHT * error - surrogate - ENTROPY_WEIGHT * policy.entropy()).mean()
                optimizer.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(agent.parameters(), 1)
                optimizer.step()
        schedule.step()
        if update % 10 == 0:
            print(f"update {update}: mean margin {4 * rewards[~goes_on].mean():+.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--updates", type=int, default=UPDATES, help=f"of {ENVS * STEPS} steps each"
    )
    parser.add_argument("--positions", type=int, default=4000, help="to grade it on")
    arguments = parser.parse_args()

    unseen = boxilies.Games(max_side=4, count=500, seed=1)
    games = boxilies.Games(max_side=4, exclude=unseen)
    torch.manual_seed(0)
    agent = Agent(games)
    train(agent, games, arguments.updates)

    agent.requires_grad_(False)

    def likeliest(observations: np.ndarray, masks: np.ndarray) -> Tensor:
        return agent(torch.from_numpy(observations).float(), torch.from_numpy(masks))[0].argmax(1)

    player = boxilies.Player(boxilies.BatchPolicy(likeliest), games)
    keeps_win = boxilies.evaluate(player, unseen, positions=arguments.positions)["random_play"][
        "keeps_win"
    ]
    score = boxilies.play_match(player, "careful", game=unseen, games=arguments.positions // 4)[
        "score"
    ]
    for figure, text in ((keeps_win, "of wins kept"), (score, "of the points against careful")):
        print("In unseen games: {value:.1%} ({low:.1%} to {high:.1%})".format(**figure), text)


if __name__ == "__main__":
    main()
