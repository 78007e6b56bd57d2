"""Checks clocksmith's logits and ten SFT and DPO losses against PyTorch's, or a GPU's against the CPU's."""

import argparse
import copy
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor
from torch.optim.lr_scheduler import CosineAnnealingLR, LambdaLR, SequentialLR

from bench.torch_reader import Reader, adamw, dpo_loss

STAGES = ("sft", "dpo")


@dataclass
class Trace:
    tensors: dict[str, Tensor]
    metadata: dict[str, str]

    def results(self, stage: str) -> tuple[Tensor, Tensor]:
        losses = [row["loss"] for row in json.loads(self.metadata[f"{stage}.log"])]
        return self.tensors[f"{stage}.log_probs"], torch.tensor(losses)


def run_trace(programs: Path, device: str, precision: str, launch: str) -> Trace:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "trace.safetensors"
        subprocess.run([programs / "trace", device, precision, launch, out], check=True)
        with safe_open(out, "pt") as file:
            return Trace(
                {name: file.get_tensor(name).clone() for name in file.offset_keys()}, file.metadata()
            )


def repeat_in_pytorch(trace: Trace, stage: str) -> tuple[Tensor, Tensor]:
    settings = json.loads(trace.metadata[f"{stage}.settings"])
    prefix = f"{stage}.weights."
    reader = Reader(json.loads(trace.metadata["reader"]))
    reader.load_clocksmith(
        {k.removeprefix(prefix): v for k, v in trace.tensors.items() if k.startswith(prefix)}
    )
    reference = copy.deepcopy(reader).eval().requires_grad_(False)
    batches = [
        torch.split(trace.tensors[f"{stage}.{name}"], settings["batch"]) for name in ("images", "answers")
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
    for images, answers in zip(*batches, strict=True):
        if stage == "sft":
            loss = reader.sft_loss(reader(images), answers[:, 0])
        else:
            policy, frozen = (model.log_probs(model(images), answers[:, :2]) for model in (reader, reference))
            loss = dpo_loss(policy, frozen, settings["beta"])
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
    return log_probs, torch.tensor(losses)


def agree(name: str, ours: tuple[Tensor, Tensor], theirs: tuple[Tensor, Tensor], tolerance: float) -> bool:
    logits, losses = (float((a - b).abs().max()) for a, b in zip(ours, theirs, strict=True))
    close = logits <= tolerance and losses <= tolerance and len(ours[1]) == 10
    verdict = "ok" if close else f"FAILED, over {tolerance}"
    print(f"{name}: log-probabilities differ by {logits:.1e}, ten losses by {losses:.1e}: {verdict}")
    return close


def check(programs: Path, device: str) -> bool:
    cpu = run_trace(programs, "cpu", "fp32", "kernels")
    verdicts = [agree(f"tiny {s}, PyTorch", cpu.results(s), repeat_in_pytorch(cpu, s), 1e-3) for s in STAGES]
    ways = [("fp32", "kernels", 1e-2), ("fp32", "graphs", 1e-2), ("bf16", "graphs", 0.2)]
    for precision, launch, tolerance in ways if device != "cpu" else []:
        other = run_trace(programs, device, precision, launch)
        name = f"{device} in {precision} with {launch}"
        verdicts += [agree(f"tiny {s}, {name}", cpu.results(s), other.results(s), tolerance) for s in STAGES]
    return all(verdicts)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="the folder of clocksmith's programs")
    parser.add_argument("--device", default="cpu", help="a GPU to compare with the CPU as well")
    options = parser.parse_args()
    sys.exit(0 if check(options.bin, options.device) else 1)
