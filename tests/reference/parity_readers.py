"""The built-in readers' log-probabilities and ten SFT and DPO losses, against PyTorch and the CPU."""

import copy
import json
from typing import Any

import torch
from torch import Tensor
from torch.optim.lr_scheduler import CosineAnnealingLR, LambdaLR, SequentialLR

from tests.reference.programs import Programs, Saved, apart, verdict
from tests.reference.torch_oriented import OrientedReader
from tests.reference.torch_polar import PolarReader
from tests.reference.torch_reader import Reader, adamw, dpo_loss

STAGES = ("sft", "dpo")
TWINS: dict[str, Any] = {
    "plain": Reader,
    "tiny": PolarReader,
    "small": PolarReader,
    "oriented": OrientedReader,
}


def results(trace: Saved, stage: str) -> tuple[Tensor, Tensor]:
    losses = [row["loss"] for row in json.loads(trace.metadata[f"{stage}.log"])]
    return trace.tensors[f"{stage}.log_probs"], torch.tensor(losses)


def repeat_in_pytorch(trace: Saved, stage: str) -> tuple[Tensor, Tensor]:
    settings = json.loads(trace.metadata[f"{stage}.settings"])
    config = json.loads(trace.metadata["reader"])
    prefix = f"{stage}.weights."
    reader = TWINS[config["name"]](config)
    reader.load_clocksmith(
        {k.removeprefix(prefix): v for k, v in trace.tensors.items() if k.startswith(prefix)}
    )
    reference = copy.deepcopy(reader).eval().requires_grad_(False)
    batches = [
        torch.split(trace.tensors[f"{stage}.{name}"], settings["batch"])
        for name in ("images", "answers", "landmarks")
    ]
    log_probs = reference.log_probs(reference(batches[0][0]), torch.arange(721).expand(settings["batch"], -1))

    optimizer = adamw(reader, settings["rate"], settings["weight_decay"], fused=False)
    steps = len(batches[0])
    rising = int(settings["warmup"] * steps)
    phases = [
        LambdaLR(optimizer, lambda step: (step + 1) / rising),
        CosineAnnealingLR(optimizer, steps - rising),
    ]
    schedule = SequentialLR(optimizer, phases, [rising])
    reader.train(stage == "sft")
    losses = []
    for images, answers, landmarks in zip(*batches, strict=True):
        if stage == "sft":
            loss = reader.sft_loss(reader(images), answers[:, 0], landmarks)
        else:
            policy, frozen = (model.log_probs(model(images), answers[:, :2]) for model in (reader, reference))
            loss = dpo_loss(policy, frozen, settings["beta"])
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
    return log_probs, torch.tensor(losses)


def agree(
    name: str, ours: list[tuple[Tensor, Tensor]], theirs: list[tuple[Tensor, Tensor]], tolerance: float
) -> bool:
    differences = {"log-probabilities": max(apart(a[0], b[0]) for a, b in zip(ours, theirs, strict=True))}
    for stage, a, b in zip(STAGES, ours, theirs, strict=True):
        differences[f"{len(a[1])} {stage.upper()} losses"] = apart(a[1], b[1])
    return verdict(name, differences, tolerance)


def check(programs: Programs) -> bool:
    verdicts = []
    for model in TWINS:
        trace = programs.saved_by("trace", model, "cpu", "fp32", "kernels")
        cpu = [results(trace, stage) for stage in STAGES]
        verdicts.append(
            agree(f"{model}, PyTorch", cpu, [repeat_in_pytorch(trace, stage) for stage in STAGES], 2e-3)
        )
        ways = [("fp32", "kernels", 1e-2), ("fp32", "graphs", 1e-2), ("bf16", "graphs", 0.1)]
        for precision, launch, tolerance in (
            ways if programs.device != "cpu" and model in ("tiny", "oriented") else []
        ):
            other = programs.saved_by("trace", model, programs.device, precision, launch)
            name = f"{model}, {programs.device} in {precision} with {launch}"
            verdicts.append(agree(name, [results(other, stage) for stage in STAGES], cpu, tolerance))
    return all(verdicts)
