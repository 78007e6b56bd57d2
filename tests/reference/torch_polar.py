"""The readers tiny and small in plain PyTorch."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

type State = tuple[Tensor, Tensor, Tensor, list[Tensor]]

LANDMARKS = [[0, 0, 0.8, 0, -0.8], [0, -0.8, 0, 0.8, 0], [1, 1, 1, 1, 1]]


class Block(nn.Module):
    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: tuple[int, int],
        stride: tuple[int, int],
        padding: tuple[int, int],
        wrap: int = 0,
    ) -> None:
        super().__init__()
        self.wrap = wrap
        self.filter = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        return functional.relu(
            self.norm(
                self.filter(functional.pad(x, (self.wrap, self.wrap, 0, 0), "circular") if self.wrap else x)
            )
        )


def project(maps: Tensor, points: Tensor) -> Tensor:
    mapped = maps @ points
    return (mapped[:, :2] / mapped[:, 2:].clamp(min=0.2)).mT


def sample(images: Tensor, maps: Tensor, x: Tensor, y: Tensor) -> Tensor:
    grid = project(maps, torch.stack([x, y, torch.ones_like(x)]).flatten(1)).reshape(-1, *x.shape, 2)
    return functional.grid_sample(images, grid, padding_mode="border", align_corners=False)


def standardised(images: Tensor) -> Tensor:
    variance, mean = torch.var_mean(images, (1, 2, 3), correction=0, keepdim=True)
    return (images - mean) / (variance + 1e-4).sqrt()


def blend(scores: Tensor, positions: int, spread: float) -> Tensor:
    directions = scores.shape[1]
    turns = torch.arange(positions) / positions - torch.arange(directions)[:, None] / directions
    return scores @ (-(((turns - turns.round()) * directions / spread) ** 2) / 2).softmax(0)


class Look(nn.Sequential):
    def __init__(self, blocks: list[list[int]], size: int) -> None:
        super().__init__()
        inputs = 3
        for index, (channels, kernel, stride) in enumerate(blocks):
            padding = (kernel - stride + 1) // 2
            self.add_module(
                f"block{index}",
                Block(inputs, channels, (kernel, kernel), (stride, stride), (padding, padding)),
            )
            inputs, size = channels, math.ceil(size / stride)
        self.hidden = nn.Linear(inputs * size * size, 128)
        self.output = nn.Linear(128, 9)

    def forward(self, x: Tensor) -> Tensor:
        x = standardised(x)
        for block in list(self)[:-2]:
            x = block(x)
        result: Tensor = self.output(self.hidden(x.permute(0, 2, 3, 1).flatten(1)).relu())
        return result


class PolarTrunk(nn.Module):
    def __init__(self, config: dict[str, Any], radii: Tensor) -> None:
        super().__init__()
        self.config = config
        self.radii = radii[:, None]
        self.rectifier = nn.ModuleDict(
            {f"look{i}": Look(config["look_blocks"], config["look_size"]) for i in range(config["looks"])}
        )
        inputs, rows, directions, width = 3, len(radii), config["rays"], config["width"]
        self.overlap = 0
        for index, (channels, along, across, along_stride, across_stride) in enumerate(config["blocks"]):
            padding = ((along - along_stride + 1) // 2, 0)
            self.add_module(
                f"block{index}",
                Block(inputs, channels, (along, across), (along_stride, across_stride), padding),
            )
            self.overlap += across // 2 * config["rays"] // directions
            inputs, rows, directions = channels, math.ceil(rows / along_stride), directions // across_stride
        self.step = config["rays"] // directions
        self.ray = Block(inputs, width, (rows, 1), (1, 1), (0, 0))
        for index in range(config["mixers"]):
            self.add_module(f"opposite{index}", Block(2 * width, width, (1, 1), (1, 1), (0, 0)))
            self.add_module(f"beside{index}", Block(width, width, (1, 3), (1, 1), (0, 0), wrap=1))
            self.add_module(f"whole{index}", nn.Linear(2 * width, width))

    def load_clocksmith(self, weights: dict[str, Tensor]) -> None:
        parts = {
            "scale": "norm.weight",
            "shift": "norm.bias",
            "mean": "norm.running_mean",
            "variance": "norm.running_var",
        }
        wanted = self.state_dict()
        for name, tensor in weights.items():
            owner, _, part = name.rpartition(".")
            for candidate in (name, f"{owner}.{parts.get(part, f'filter.{part}')}"):
                if candidate in wanted:
                    wanted.pop(candidate).copy_(tensor)
        assert all(name.endswith("num_batches_tracked") for name in wanted), wanted.keys()

    def rectify(self, images: Tensor) -> tuple[list[Tensor], Tensor]:
        size = self.config["look_size"]
        along = torch.linspace(-1 + 1 / size, 1 - 1 / size, size) * 1.15
        maps: list[Tensor] = []
        absent = torch.tensor(-5.0)
        for look in self.rectifier.values():
            if maps:
                output = look(
                    sample(images, maps[-1].detach(), along.expand(size, -1), along[:, None].expand(-1, size))
                )
            else:
                output = look(functional.adaptive_avg_pool2d(images, size))
            change = functional.pad(output[:, :8], (0, 1)).view(-1, 3, 3)
            usual = torch.diag(torch.tensor([0.72, 0.72, 1]))
            maps.append(maps[-1].detach() @ (torch.eye(3) + 0.15 * change) if maps else usual + 0.3 * change)
            absent = absent + output[:, 8:]
        return maps, absent

    def features(self, images: Tensor, maps: list[Tensor], compass: Tensor | float) -> Tensor:
        config, radius = self.config, self.radii
        angle = (
            torch.arange(-self.overlap, config["rays"] - self.step + self.overlap + 1)
            * math.tau
            / config["rays"]
        )
        followed = maps[-1] * config["follow"] + maps[-1].detach() * (1 - config["follow"])
        x = standardised(sample(images, followed, radius * angle.sin(), -radius * angle.cos()))
        for index in range(len(config["blocks"])):
            x = self.get_submodule(f"block{index}")(x)
        x = self.ray(x) + compass
        for index in range(config["mixers"]):
            opposite, beside, whole = (
                self.get_submodule(f"{name}{index}") for name in ("opposite", "beside", "whole")
            )
            summary = whole(torch.cat([x.flatten(2).max(2).values, x.mean((2, 3))], 1))[..., None, None]
            x = x + beside(opposite(torch.cat([x, x.roll(x.shape[3] // 2, 3)], 1)) + summary)
        features: Tensor = x[:, :, 0].mT
        return features


class PolarReader(PolarTrunk):
    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__(config, (torch.arange(config["radii"]) + 0.5) * 1.04 / config["radii"] + 0.02)
        self.hands = nn.Linear(config["width"], 2)
        self.compass = nn.Parameter(torch.zeros(config["rays"] // self.step, config["width"]))

    def forward(self, images: Tensor) -> State:
        maps, absent = self.rectify(images)
        scores = self.hands(self.features(images, maps, self.compass.T[:, None]))
        hour, minute = blend(scores[..., 0], 720, 0.7), blend(scores[..., 1], 60, 0.5)
        times = (hour.view(-1, 12, 60) + minute[:, None]).flatten(1).log_softmax(1)
        return (
            torch.cat([times + functional.logsigmoid(-absent), functional.logsigmoid(absent)], 1),
            hour,
            minute,
            maps,
        )

    def log_probs(self, state: State, answers: Tensor) -> Tensor:
        return state[0].gather(1, answers)

    def sft_loss(self, state: State, truths: Tensor, landmarks: Tensor) -> Tensor:
        table, hour, minute, maps = state
        hands = functional.cross_entropy(hour, truths) + functional.cross_entropy(minute, truths % 60)
        places = torch.stack([project(found, torch.tensor(LANDMARKS)).flatten(1) for found in maps])
        misses = ((places - landmarks[:, :10]).abs() * landmarks[:, 10:]).sum() / len(truths)
        return functional.nll_loss(table, truths) + hands / 2 + 6 * misses
