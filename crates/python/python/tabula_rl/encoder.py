"""Positions and samples as NumPy arrays."""

import json
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import count
from .game import AnyGame, native_game, position_text

Inputs = dict[str, NDArray[Any]]

# Features are stored in sixteenths.
_FEATURE_UNIT = np.float32(1 / 16)


@dataclass(frozen=True)
class Input:
    """One of a network's inputs."""

    name: str
    shape: tuple[int, ...]
    """The shape for one position. A board is rows, columns and planes."""
    hidden: bool
    """Whether it shows what the mover cannot see, so that only a value may read it."""
    features: int | None
    """If the input is sparse, the number of its features. It then lists the active ones, and is padded with this."""

    def _size_in_row(self) -> int:
        """A sparse input is a count and then a list, in 16-bit numbers."""
        size = math.prod(self.shape)
        return size if self.features is None else 2 * (1 + size)

    def _decode(self, part: NDArray[np.int8]) -> NDArray[Any]:
        if self.features is None:
            return np.multiply(part, _FEATURE_UNIT, dtype=np.float32).reshape(-1, *self.shape)
        numbers = np.ascontiguousarray(part).view("<u2").astype(np.int64)
        counts, active = numbers[:, :1], numbers[:, 1:]
        return np.where(np.arange(active.shape[1]) < counts, active, self.features)


@dataclass(frozen=True)
class EncodedPosition:
    """One position as a network sees it."""

    inputs: Inputs
    moves: dict[str, list[int]]
    """Each legal move's indices in the policy. Its logit is the sum of theirs, and most encoders give it one."""


@dataclass(frozen=True)
class Batch:
    """Samples with their targets. The first axis of each array is the sample."""

    inputs: Inputs
    values: NDArray[np.float32]
    """Each seat's value target, starting with the mover's."""
    value_mask: NDArray[np.bool_]
    """Which of those are known. A seat that the game lacks has none."""
    extra_targets: dict[str, NDArray[np.float32]]
    """What else the encoder gives to learn, such as `ownership`. It is NaN if the sample's game was cut short."""
    move_indices: NDArray[np.int64]
    """The policy indices of each legal move, as `[sample, move, index]`. Shorter lists are padded with 0."""
    move_mask: NDArray[np.bool_]
    """Which of those moves exist."""
    move_policy: NDArray[np.float32]
    """The search's probability for each of them."""
    policy_size: int

    @cached_property
    def policy(self) -> NDArray[np.float32]:
        """The search's probabilities, as `[sample, policy_size]`."""
        policy = np.zeros((len(self.values), self.policy_size), np.float32)
        np.add.at(policy, self._legal_places(), self.move_policy[self.move_mask])
        return policy

    @cached_property
    def legal(self) -> NDArray[np.bool_]:
        """Which places of the policy are legal moves."""
        legal = np.zeros((len(self.values), self.policy_size), np.bool_)
        legal[self._legal_places()] = True
        return legal

    def _legal_places(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        if self.move_indices.shape[2] > 1:
            raise ValueError("this encoder gives each move several indices, so use move_indices and move_policy")
        return np.nonzero(self.move_mask)[0], self.move_indices[self.move_mask][:, 0]


class Encoder:
    """How a network sees a game. Without a `name` it is the game's first encoder, whose inputs are dense."""

    def __init__(self, game: AnyGame, name: str | None = None) -> None:
        self._game: _native.Game = native_game(game)
        spec = json.loads(self._game.spec(name))
        self.name: str = spec["name"]
        self.inputs: list[Input] = [_input_of(fields) for fields in spec["inputs"]]
        self.policy_size: int = math.prod(spec["policy"]) + spec.get("extra_logits", 0)
        self.indices_per_move: int = spec.get("indices_per_move", 1)
        self.seats: int = spec["seats"]
        self.symmetries: int = spec["symmetries"]
        self._is_bounded: bool = spec["bounded"]
        self._has_draws: bool = spec.get("draws", False)
        self._extra_shapes: dict[str, list[int]] = {
            target["name"]: target["shape"] for target in spec.get("extra_targets", [])
        }

    def encode(self, position: str, symmetry: int = 0) -> EncodedPosition:
        """A position in the game's notation, under one of the encoder's symmetries."""
        arrays, moves = self._game.encode(self.name, position_text(self._game, position), count("symmetry", symmetry))
        inputs = {name: array[0] for name, array in self._inputs(arrays["features"]).items()}
        indices = np.frombuffer(arrays["indices"], np.uint16).reshape(len(moves), -1)
        return EncodedPosition(inputs, dict(zip(moves, indices.tolist(), strict=True)))

    def _inputs(self, features: bytearray) -> Inputs:
        width = sum(described._size_in_row() for described in self.inputs)
        rows = np.frombuffer(features, np.int8).reshape(-1, width)
        inputs = {}
        start = 0
        for described in self.inputs:
            end = start + described._size_in_row()
            inputs[described.name] = described._decode(rows[:, start:end])
            start = end
        return inputs

    def _batch(self, arrays: dict[str, bytearray]) -> Batch:
        move_counts = np.frombuffer(arrays["move_counts"], np.uint32)
        move_mask = np.arange(move_counts.max()) < move_counts[:, None]
        move_indices = np.zeros((*move_mask.shape, self.indices_per_move), np.int64)
        move_indices[move_mask] = np.frombuffer(arrays["indices"], np.uint16).reshape(-1, self.indices_per_move)
        move_policy = np.zeros(move_mask.shape, np.float32)
        move_policy[move_mask] = np.frombuffer(arrays["policy"], np.float32)

        # A row of targets is the seats' values, then the draw if there is one, and then the extra targets.
        targets = np.frombuffer(arrays["values"], np.float32).reshape(len(move_counts), -1)
        is_known = np.frombuffer(arrays["weights"], np.float32).reshape(targets.shape) > 0
        extra_targets = {}
        start = self.seats + self._has_draws
        for name, shape in self._extra_shapes.items():
            columns = slice(start, start + math.prod(shape))
            extra = np.where(is_known[:, columns], targets[:, columns], np.float32("nan"))
            extra_targets[name] = extra.reshape(-1, *shape)
            start = columns.stop

        return Batch(
            inputs=self._inputs(arrays["features"]),
            values=targets[:, : self.seats].copy(),
            value_mask=is_known[:, : self.seats].copy(),
            extra_targets=extra_targets,
            move_indices=move_indices,
            move_mask=move_mask,
            move_policy=move_policy,
            policy_size=self.policy_size,
        )


def _input_of(fields: dict[str, Any]) -> Input:
    hidden = fields["visibility"] == "hidden"
    if "sparse" in fields:
        return Input(fields["name"], (fields["sparse"],), hidden, features=fields["shape"][0])
    return Input(fields["name"], tuple(fields["shape"]), hidden, features=None)
