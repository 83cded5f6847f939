"""A small network for any board and any stones, trained on games without end.

No weight belongs to a cell, a slot or a number of arrows. A side is told by the share of a hand
that beats it, so what the network learns of stones with 2 arrows also holds for cards with 10.
"""

import argparse
from pathlib import Path

import boxilies

try:
    import torch
    from torch import Tensor, nn
    from torch.nn import functional
except ModuleNotFoundError as error:
    raise SystemExit(f"{error}; install it with scripts/test or pip install torch") from error

ARROWS = 16  # From 0 to 15 on a side.
THREATS = 5  # A side is beaten by none of a hand, up to a third, two thirds, more, or all of it.
SIDES = 2 + 2 * THREATS**2  # Nothing to see, an empty cell, or a stone's owner and both threats.
STONE = 8
# A call of the network costs far more than the search around it, so the search is short.
SETTINGS = {"simulations": 8, "candidates": 4, "margin_weight": 1, "reuse": 1.5}
SETTINGS |= {"iterations": 360, "games_per_iteration": 256, "checkpoints": 4}


def counts(codes: Tensor, size: int) -> Tensor:
    """How often each code stands on the last axis."""
    ones = codes.new_ones(()).expand_as(codes)
    return codes.new_zeros(*codes.shape[:-1], size).scatter_add_(-1, codes.long(), ones)


class Block(nn.Module):
    """Each cell hears from its neighbours and from the whole position, which hears from all."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.own, self.passed, self.out = (nn.Linear(width, width) for _ in range(3))
        self.broadcast, self.pool = nn.Linear(2 * width, width), nn.Linear(width, 2 * width)

    def forward(
        self, cells: Tensor, whole: Tensor, links: Tensor, live: Tensor
    ) -> tuple[Tensor, Tensor]:
        seen = cells.relu()
        mixed = self.own(seen).baddbmm(links, self.passed(seen))
        mixed = mixed.add_(self.broadcast(whole.relu())[:, None]).relu_()
        return self.out(mixed).add_(cells), whole + self.pool((live @ mixed)[:, 0] / 4)


class SizeFree(nn.Module):
    def __init__(self, games: boxilies.Games, width: int = 32, layers: int = 3) -> None:
        super().__init__()
        self.games, self.layout = games, games.observation_layout
        cells = torch.arange(games.rows * games.columns)
        # [cells, 4, cells]: 1 at the neighbour on each side.
        self.beside = nn.Buffer(
            (torch.tensor(games.neighbours)[..., None] == cells).float(), persistent=False
        )
        # Where each side's numbers of arrows start, in a list of them all.
        self.first = nn.Buffer(ARROWS * torch.arange(4), persistent=False)
        self.cell, self.stone = nn.Linear(2 * SIDES, width), nn.Linear(3 * THREATS, STONE)
        self.whole = nn.Linear(2 * STONE + 8, 2 * width)
        self.blocks = nn.ModuleList(Block(width) for _ in range(layers))
        self.policy = nn.Linear(width, STONE + 2 * (THREATS + 1))
        self.value = nn.Sequential(
            nn.ReLU(), nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 2)
        )

    def across(self, sides: Tensor) -> Tensor:
        """Of [batch, cells, 4]: what each neighbour has on the side that faces the cell."""
        return torch.einsum("csn,bns->bcs", self.beside, sides.roll(2, -1))

    def threats(self, hands: Tensor, sizes: Tensor, turns: Tensor) -> Tensor:
        """[batch, player, 4 * ARROWS]: of that hand, against so many arrows on each side."""
        turns = turns.view(-1, 1, 1, 1)
        reach = (
            hands.roll(2, -1)
            .maximum(hands * (turns > 1))
            .maximum(hands.amax(-1, True) * (turns > 2))
        )
        reaching = counts(reach.transpose(2, 3), ARROWS)
        share = (reaching.sum(-1, True) - reaching.cumsum(-1)) / sizes.clamp(1).view(-1, 2, 1, 1)
        return ((3 * share).ceil() + (share == 1)).flatten(2)

    def look_up(self, threats: Tensor, stones: Tensor) -> Tensor:
        """The threat against each side of [batch, player, stones, 4]."""
        return threats.gather(2, (stones.long() + self.first).flatten(2)).view(stones.shape)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        part = {name: observations[:, where] for name, where in self.layout.items()}
        mine, theirs, empty = (part[name][..., None] for name in ("mine", "theirs", "empty"))
        arrows = part["arrows"].unflatten(1, (-1, 4))
        hands = torch.stack([part["my_arrows"], part["their_arrows"]], 1).unflatten(2, (-1, 4))
        held = torch.stack([part["my_hand"], part["their_hand"]], 1)
        sizes, (turns, hands_score) = held.sum(2), part["rules"].unbind(1)
        threats = self.threats(hands, sizes, turns)

        # A stone is told by its open sides, and an empty cell by the sides that it faces.
        by_me, by_them = self.look_up(threats, torch.stack([arrows, arrows], 1)).unbind(1)
        sides = (2 + THREATS * (THREATS * theirs + by_me) + by_them) * (mine + theirs) + empty
        is_open = self.across(empty.expand_as(arrows))
        cells = self.cell(
            counts(torch.cat([sides * is_open, SIDES + self.across(sides) * empty], 2), 2 * SIDES)
        )

        exposed = self.look_up(threats.flip(1), hands)
        axes = THREATS + exposed + exposed.roll(2, -1)
        stones = (
            self.stone(counts(torch.cat([exposed, axes], 3), 3 * THREATS)).relu() * held[..., None]
        )

        empties = empty.sum((1, 2))
        # The final margin if nothing more is captured.
        lead = (mine - theirs).sum((1, 2)) + torch.where(
            hands_score > 0, sizes[:, 0] - sizes[:, 1], empties % 2
        )
        spare = (sizes - empties[:, None] / 2).clamp(max=3).unbind(1)
        facts = [lead / 4, lead % 2, empties / 8, empties % 2, 1 / empties, turns / 4, *spare]
        means = stones.sum(2) / sizes.clamp(1)[..., None]
        whole = self.whole(torch.cat([means.flatten(1), torch.stack(facts, 1)], 1))

        live = (empty + is_open.amax(2, True) * (mine + theirs)).mT
        links = self.beside.sum(1) * live * empty.maximum(empty.mT)
        for block in self.blocks:
            cells, whole = block(cells, whole, links, live)

        # A move's logit has a term for its stone, and one for each capture and open side.
        for_stone, own, other = self.policy(cells.relu()).split(
            [STONE, THREATS + 1, THREATS + 1], 2
        )
        terms = own[:, :, None] + (self.beside.flatten(0, 1) @ other).unflatten(1, (-1, 4))
        to_beat = self.across((arrows - ARROWS) * theirs) + ARROWS
        captures = torch.arange(ARROWS, device=arrows.device) > to_beat[..., None]
        risks = threats[:, 1].long().view(-1, 1, 4, ARROWS).expand_as(captures)
        by_arrows = (terms * is_open[..., None]).gather(3, risks) + captures * terms[..., -1:]
        turned = torch.stack([hands[:, 0].roll(quarters, -1) for quarters in range(4)], 2)
        logits = counts(turned.flatten(1, 2) + self.first, 4 * ARROWS) @ by_arrows.flatten(2).mT
        logits = logits.unflatten(1, (-1, 4)) + (stones[:, 0] @ for_stone.mT)[:, :, None]

        gain, certainty = self.value(whole).unbind(1)
        margin = lead + 2 * gain
        return logits.flatten(1), (margin * functional.softplus(certainty)).tanh(), margin


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iterations", type=int, default=SETTINGS["iterations"])
    parser.add_argument("--positions", type=int, default=4000, help="to grade it on")
    parser.add_argument("--out", type=Path, default="runs/size-free")
    arguments = parser.parse_args()

    unseen = boxilies.Games(max_side=4, count=500, seed=1)
    games = boxilies.Games(max_side=4, exclude=unseen)
    torch.manual_seed(0)
    model = SizeFree(games).to("cuda" if torch.cuda.is_available() else "cpu")
    boxilies.train(
        SETTINGS,
        model=model,
        game=games,
        iterations=arguments.iterations,
        out=arguments.out,
        resume=arguments.out.exists(),
    )

    player = boxilies.Player(model, games, simulations=32)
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
