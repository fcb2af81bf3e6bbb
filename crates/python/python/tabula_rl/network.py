"""Networks that are written in Python."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .encoder import Encoder, Inputs

Network = Callable[[Inputs], tuple[ArrayLike, ArrayLike]]
"""Takes a batch of inputs by their names, and returns logits and values.

The logits are `[batch, policy_size]`, and the values `[batch, seats]` with the mover's first. In a game for two, the
values may be only the mover's, and the other seat then gets the opposite. It is called on the thread that has asked
for the games or the search.
"""


class CheckedNetwork:
    """A network as the native part calls it, with bytes in and out."""

    def __init__(self, network: Network, encoder: Encoder) -> None:
        if not callable(network):
            raise TypeError(f"the network must be callable, and {network!r} is not")
        self._network = network
        self._encoder = encoder

    def __call__(self, features: bytearray) -> tuple[bytes, bytes]:
        inputs = self._encoder._inputs(features)
        rows = len(next(iter(inputs.values())))
        outputs = self._network(inputs)
        if not isinstance(outputs, tuple | list) or len(outputs) != 2:
            raise TypeError(f"the network must return logits and values, and not one {type(outputs).__name__}")
        logits, values = (np.asarray(output, np.float32) for output in outputs)
        _check_shape("logits", logits, (rows, self._encoder.policy_size))
        return logits.tobytes(), self._all_values(values, rows).tobytes()

    def _all_values(self, values: NDArray[np.float32], rows: int) -> NDArray[np.float32]:
        encoder = self._encoder
        if encoder.seats <= 2 and values.shape in [(rows,), (rows, 1)]:
            values = values.reshape(rows, 1) * np.array([1, -1][: encoder.seats], np.float32)
        _check_shape("values", values, (rows, encoder.seats))

        largest = np.abs(values).max()
        if not np.isfinite(largest) or (encoder._is_bounded and largest > 1.001):
            wanted = "from -1 to 1" if encoder._is_bounded else "finite"
            raise ValueError(f"the network's values must be {wanted}, and one has the size {largest}")
        if encoder._has_draws:
            # This output only says how likely a draw is, and -1 rules one out.
            return np.hstack([values, np.full((rows, 1), -1, np.float32)])
        return values


def _check_shape(name: str, array: NDArray[np.float32], shape: tuple[int, int]) -> None:
    if array.shape != shape:
        raise ValueError(f"the network's {name} have the shape {array.shape}, and must have {shape}")
