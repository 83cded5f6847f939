"""A bot's network in PyTorch. agents/network/mlp/encoding.h says what its features and outputs mean."""

from __future__ import annotations

import json
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from boxilies import _core

SIDES = 4
OPPOSITE = [2, 3, 0, 1]
# [turns][side]: the side of the unturned stone that then shows there.
TURNED = [[(side - turns) % SIDES for side in range(SIDES)] for turns in range(SIDES)]


class Tables(nn.Module):
    """The rows of the embedding and the outputs of the head that each fact stands for."""

    neighbours: Tensor
    kinds: Tensor
    empty_features: Tensor
    facing_features: Tensor
    hand_features: Tensor
    ply_features: Tensor
    margin_features: Tensor
    flip_outputs: Tensor
    stone_outputs: Tensor
    exposed_outputs: Tensor
    capture_outputs: Tensor

    def __init__(self, flat: dict[str, list[int]]) -> None:
        super().__init__()
        cells = len(flat["empty_features"])
        counts = len(flat["exposed_outputs"]) // (cells * SIDES)  # Of arrows on a side, with 0.
        shapes = {
            "neighbours": (cells, SIDES),
            "kinds": (counts,) * SIDES,
            "facing_features": (cells * SIDES, counts, 2),
            "hand_features": (-1, 2),
            "stone_outputs": (-1, cells),
            "exposed_outputs": (cells, SIDES, counts),
            "capture_outputs": (cells, SIDES, 1),
        }
        for name, values in flat.items():
            table = torch.tensor(values).view(shapes.get(name, (-1,)))
            self.register_buffer(name, table, persistent=False)


class Position:
    """What the network asks of a batch of observations."""

    def __init__(self, parts: dict[str, Tensor], tables: Tables, scores_hands: bool) -> None:
        def beside(name: str) -> Tensor:
            return functional.pad(parts[name], (0, 1))[:, tables.neighbours] == 1

        def by_side(name: str) -> Tensor:
            return parts[name].unflatten(1, (-1, SIDES))

        self.empty = parts["empty"] == 1
        # [batch, cells, sides]: what lies next to each cell.
        self.beside_mine, self.beside_theirs = beside("mine"), beside("theirs")
        self.beside_empty = beside("empty")
        board = functional.pad(by_side("arrows"), (0, 0, 0, 1))
        self.facing = board[:, tables.neighbours, OPPOSITE]

        self.my_arrows = by_side("my_arrows")
        hands = torch.stack([self.my_arrows, by_side("their_arrows")], dim=2)
        # [batch, slots, owners]
        self.kinds = tables.kinds[hands.unbind(-1)]
        self.held = torch.stack([parts["my_hand"], parts["their_hand"]], dim=2) == 1

        count = {name: part.sum(1) for name, part in parts.items()}
        self.ply = count["mine"] + count["theirs"]
        to_come = count["my_hand"] - count["their_hand"] if scores_hands else count["empty"] % 2
        self.margin_without_captures = count["mine"] - count["theirs"] + to_come


class Network(nn.Module):
    """From observations to (logits, value, margin), for the player to move.

    The logits of masked actions mean nothing, unless `masks` is given to make them -inf.
    """

    def __init__(self, weights: _core.Weights) -> None:
        super().__init__()
        arrays = {name: torch.from_numpy(array) for name, array in weights.arrays().items()}

        def linear(name: str) -> nn.Linear:
            layer = nn.Linear(*arrays[f"{name}.weight"].shape, device="meta")
            layer.weight = nn.Parameter(arrays[f"{name}.weight"].T.contiguous())
            layer.bias = nn.Parameter(arrays[f"{name}.bias"])
            return layer

        layers = sum(name.startswith("layers.") for name in arrays) // 2
        self.embedding = nn.Parameter(arrays["embedding"])
        self.layers = nn.ModuleList(linear(f"layers.{index}") for index in range(layers))
        self.head = linear("head")
        self.tables = Tables(weights.encoding())
        game = weights.game()
        self._layout = game.observation_layout
        self._size = game.observation_size
        self._scores_hands = json.loads(game.to_json())["score"] == "board_and_hand"

    def forward(self, observations: Any, masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        device = self.embedding.device
        entries = torch.as_tensor(observations, device=device).long()
        if entries.shape[1:] != (self._size,):
            raise ValueError(f"the shape must be (batch, {self._size}), not {tuple(entries.shape)}")
        parts = {name: entries[:, where] for name, where in self._layout.items()}
        position = Position(parts, self.tables, self._scores_hands)

        hidden = self._embed(position)
        for layer in self.layers:
            hidden = hidden + layer(hidden.relu())
        outputs = self.head(hidden.relu())

        logits = self._logits(position, outputs)
        if masks is not None:
            logits = logits.masked_fill(torch.as_tensor(masks, device=device) == 0, -torch.inf)
        chances = outputs[:, self.tables.flip_outputs].softmax(1)
        flips = torch.arange(chances.shape[1], device=device) - chances.shape[1] // 2
        margins = position.margin_without_captures[:, None] + 2 * flips
        return logits, (chances * margins.sign()).sum(1), (chances * margins).sum(1)

    def _embed(self, position: Position) -> Tensor:
        tables = self.tables
        sides = torch.arange(len(tables.facing_features), device=self.embedding.device)
        owners = position.beside_theirs.flatten(1).long()
        faced = position.empty[:, :, None] & (position.beside_mine | position.beside_theirs)
        widest = len(tables.margin_features) // 2
        margin = position.margin_without_captures.clamp(-widest, widest) + widest
        always = torch.ones_like(position.empty[:, :1])
        rows_and_presence = [
            (tables.empty_features.expand_as(position.empty), position.empty),
            (tables.facing_features[sides, position.facing.flatten(1), owners], faced),
            (tables.hand_features[position.kinds, [0, 1]], position.held),
            (tables.ply_features[position.ply[:, None]], always),
            (tables.margin_features[margin[:, None]], always),
        ]
        rows, present = (
            torch.cat([part.flatten(1) for part in column], dim=1)
            for column in zip(*rows_and_presence, strict=True)
        )
        return functional.embedding_bag(
            rows, self.embedding, mode="sum", per_sample_weights=present.to(self.embedding.dtype)
        )

    def _logits(self, position: Position, outputs: Tensor) -> Tensor:
        tables = self.tables
        # A side without a term names the output after the last.
        outputs = functional.pad(outputs, (0, 1))
        counts = torch.arange(tables.exposed_outputs.shape[2], device=outputs.device)
        captures = position.beside_theirs[..., None] & (counts > position.facing[..., None])
        # [batch, cells, sides, arrows]: what so many arrows on that side add to a move's logit.
        side_terms = (
            outputs[:, tables.exposed_outputs] * position.beside_empty[..., None]
            + outputs[:, tables.capture_outputs] * captures
        )
        shown = (position.my_arrows[:, :, TURNED, None] == counts).to(outputs.dtype)
        stone_outputs = tables.stone_outputs[position.kinds[:, :, 0]]
        stone_terms = outputs.gather(1, stone_outputs.flatten(1)).view_as(stone_outputs)
        logits = torch.einsum("bhtsa,bcsa->bhtc", shown, side_terms) + stone_terms[:, :, None]
        return logits.flatten(1)
