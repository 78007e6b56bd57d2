"""The reader oriented in plain PyTorch, with every sum over orientations written out."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from tests.reference.torch_polar import LANDMARKS, PolarTrunk, blend, project

type State = dict[str, Any]


def homography(landmarks: Tensor) -> Tensor:
    """From the dial to the image, by least squares."""
    rows, targets = [], landmarks[:10].double()
    for x, y, (u, v) in zip(*torch.tensor(LANDMARKS)[:2].tolist(), targets.view(5, 2).tolist(), strict=True):
        rows += [[x, y, 1, 0, 0, 0, -u * x, -u * y], [0, 0, 0, x, y, 1, -v * x, -v * y]]
    solution = torch.linalg.lstsq(torch.tensor(rows, dtype=torch.double), targets).solution
    return functional.pad(solution, (0, 1), value=1).view(3, 3).float()


def upright(image_from_dial: Tensor) -> tuple[Tensor, float, int]:
    """The map from the upright frame, the twelve's place there in minutes, and 1 if it is flipped."""
    jacobian = image_from_dial[:2, :2] - image_from_dial[:2, 2:] * image_from_dial[2:, :2]
    flipped = int(torch.det(jacobian) < 0)
    x, y = functional.normalize(torch.linalg.solve(jacobian, torch.tensor([0.0, -1])), dim=0).tolist()
    sign = 1 - 2 * flipped
    dial_from_upright = torch.tensor([[-y * sign, -x, 0], [x * sign, -y, 0], [0, 0, 1]])
    across, down, _ = torch.linalg.solve(dial_from_upright, torch.tensor([0.0, -1, 0])).tolist()
    return image_from_dial @ dial_from_upright, math.atan2(across, -down) * 60 / math.tau, flipped


def between(log_probs: Tensor, place: float) -> Tensor:
    below, count = math.floor(place), len(log_probs)
    return torch.lerp(log_probs[below % count], log_probs[(below + 1) % count], place - below)


class OrientedReader(PolarTrunk):
    def __init__(self, config: dict[str, Any]) -> None:
        radii = [0.0]
        for count, outer in config["rings"]:
            radii += torch.linspace(radii[-1], outer, count + 1)[1:].tolist()
        super().__init__(config, torch.tensor(radii[1:]))
        self.heads = nn.Linear(config["width"], 50)
        self.whole = nn.Linear(2 * config["width"], 2)

    def prior(self, loose: Tensor) -> Tensor:
        lean, leaning, turned, flipped = (7, 0.15, 0.3, 0.5) if self.training else (5, 0.1, 0.08, 0.02)
        degrees = 6 * torch.minimum(torch.arange(60), 60 - torch.arange(60))
        narrow, wide = ((-((degrees / spread) ** 2) / 2).softmax(0) for spread in (lean, 3 * lean))
        usual = (1 - leaning - turned) * narrow + leaning * wide + turned / 60
        angle = (1 - loose) * usual + loose / 60
        return torch.stack([angle * (1 - flipped), angle * flipped], 1).log()

    def forward(self, images: Tensor) -> State:
        maps, _ = self.rectify(functional.avg_pool2d(images, 2))
        features = self.features(images, maps, 0)
        hour, minute, votes, numerals = self.heads(features).split([1, 1, 24, 24], 2)
        hour, minute = blend(hour[..., 0], 720, 0.7), blend(minute[..., 0], 60, 0.5)
        absent, loose = (self.whole(torch.cat([features.amax(1), features.mean(1)], 1)) - 2).split(1, 1)
        prior = self.prior(loose.sigmoid())
        twelves, joint = [], []
        for flipped, sign in enumerate((1, -1)):
            each_hour = [votes[..., 12 * flipped + k].roll(-5 * k * sign, 1) for k in range(12)]
            twelves.append(0.3 * torch.stack(each_hour).sum(0))
            for place in range(60):
                times = sign * torch.arange(720)
                hands = hour[:, (12 * place + times) % 720] + minute[:, (place + times) % 60]
                joint.append(hands + (twelves[-1] + prior[:, flipped].detach())[:, place, None])
        table = torch.stack(joint).logsumexp(0).log_softmax(1) + functional.logsigmoid(-absent)
        return {
            "table": torch.cat([table, functional.logsigmoid(absent)], 1),
            "hands": (hour.log_softmax(1), minute.log_softmax(1)),
            "twelve": torch.cat(twelves, 1).log_softmax(1).view(-1, 2, 60) + prior,
            "numerals": numerals.log_softmax(2),
            "maps": maps,
        }

    def log_probs(self, state: State, answers: Tensor) -> Tensor:
        table: Tensor = state["table"]
        return table.gather(1, answers)

    def sft_loss(self, state: State, truths: Tensor, landmarks: Tensor) -> Tensor:
        points = torch.tensor(LANDMARKS)
        total = torch.zeros(())
        for row, truth in enumerate(truths.tolist()):
            frame, twelve, flipped = upright(homography(landmarks[row]))
            sign = 1 - 2 * flipped
            for maps in state["maps"]:
                total = (
                    total + 4 * (project(maps[row, None], points) - project(frame[None], points)).abs().sum()
                )
            hour, minute = (scores[row] for scores in state["hands"])
            found = between(hour, 12 * twelve + sign * truth) + between(minute, twelve + sign * truth)
            found = found + between(state["twelve"][row, flipped], twelve)
            numerals = [
                state["numerals"][row, round(twelve + 5 * sign * k) % 60, 12 * flipped + k] for k in range(12)
            ]
            total = total - found / 2 - torch.stack(numerals).mean()
        return functional.nll_loss(state["table"], truths) + total / len(truths)
