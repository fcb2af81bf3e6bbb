"""Learns Connect Four with a PyTorch module, while Tabula plays the games.

python connect_four.py [MINUTES]
"""

import sys
import time
from typing import Any

import numpy as np
import tabula_rl
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

CHANNELS = 32
BLOCKS = 2
EVALUATION_BATCH = 256
TRAINING_BATCH = 256
GAMES_PER_TURN = 200
USES_OF_A_SAMPLE = 3
LEARNING_RATE = 0.003


class ResNet(nn.Module):  # type: ignore[misc]
    """It gives a logit for each cell, and the mover's value."""

    def __init__(self, rows: int, columns: int, planes: int) -> None:
        super().__init__()
        self.stem = nn.Conv2d(planes, CHANNELS, 3, padding=1)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(CHANNELS, CHANNELS, 3, padding=1), nn.ReLU(), nn.Conv2d(CHANNELS, CHANNELS, 3, padding=1)
            )
            for _ in range(BLOCKS)
        )
        self.policy = nn.Sequential(nn.Conv2d(CHANNELS, 1, 1), nn.Flatten())
        self.value = nn.Sequential(nn.Flatten(), nn.Linear(CHANNELS * rows * columns, 1), nn.Tanh())

    def forward(self, board: Tensor) -> tuple[Tensor, Tensor]:
        # Tabula puts the planes last, and PyTorch wants them second.
        trunk = self.stem(board.permute(0, 3, 1, 2)).relu()
        for block in self.blocks:
            trunk = (trunk + block(trunk)).relu()
        return self.policy(trunk), self.value(trunk)[:, 0]

    def evaluate(self, inputs: dict[str, NDArray[Any]]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The network as Tabula calls it."""
        with torch.inference_mode():
            logits, values = self(torch.from_numpy(inputs["board"]))
        return logits.numpy(), values.numpy()


def loss_on(module: ResNet, batch: tabula_rl.Batch) -> Tensor:
    logits, values = module(torch.from_numpy(batch.inputs["board"]))
    logits = logits.masked_fill(~torch.from_numpy(batch.legal), -1e9)
    policy_loss = nn.functional.cross_entropy(logits, torch.from_numpy(batch.policy))
    value_loss = nn.functional.mse_loss(values, torch.from_numpy(batch.values[:, 0]))
    return policy_loss + value_loss


def bare_seconds(module: ResNet, boards: NDArray[np.float32]) -> float:
    """The time that the module takes for each position, with no search around it."""
    repeats = 4
    module.evaluate({"board": boards})
    began = time.perf_counter()
    for _ in range(repeats):
        module.evaluate({"board": boards})
    return (time.perf_counter() - began) / repeats / len(boards)


def main(minutes: float) -> None:
    # The module gets one core, which leaves another for the search.
    torch.set_num_threads(1)
    encoder = tabula_rl.Encoder("connect-four", "lines")
    module = ResNet(*encoder.inputs[0].shape)
    optimiser = torch.optim.AdamW(module.parameters())
    settings = {"evaluation.batch_size": EVALUATION_BATCH, "selfplay.opening_plies": 8}
    self_play = tabula_rl.SelfPlay(encoder, module.evaluate, settings=settings)

    evaluations = 0
    seconds_of_play = 0.0
    seconds_if_bare = 0.0
    began = time.perf_counter()
    while (share_spent := (time.perf_counter() - began) / (60 * minutes)) < 1:
        played = self_play.play(GAMES_PER_TURN)
        evaluations += played["evaluations"]
        seconds_of_play += played["seconds"]
        boards = self_play.sample(EVALUATION_BATCH).inputs["board"]
        seconds_if_bare += played["evaluations"] * bare_seconds(module, boards)

        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - share_spent)
        for _ in range(USES_OF_A_SAMPLE * played["samples"] // TRAINING_BATCH):
            optimiser.zero_grad()
            loss_on(module, self_play.sample(TRAINING_BATCH)).backward()
            optimiser.step()

    rate = evaluations / seconds_of_play
    print(f"Self-play: {rate:,.0f} evaluations a second, {seconds_if_bare / seconds_of_play:.0%} of the bare rate.")
    agent = tabula_rl.Agent.of_network(encoder, module.evaluate)
    for bot in ["random", "alpha-beta:4"]:
        print(f"Against {bot}: {agent.match(bot, games=200, simulations=32)['score']:.1%}")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 2)
