"""What the released versions stored. Those versions also gave the expected values."""

import json
import shutil
import sys
from pathlib import Path

import pytest
import safetensors
import safetensors.numpy
from program import FIXTURES, as_json, config, digest, labels, read_csv, refused, run

pytestmark = pytest.mark.usefixtures("on_cpu")

SECOND = FIXTURES / "0.2.0"


def test_the_files_of_format_1_still_open():
    old = FIXTURES / "format-1"
    for name, expected in json.loads((old / "expected.json").read_text()).items():
        assert digest(old / name, "--verify") == expected["digest"]
        assert [list(row) for row in labels(old / name)] == expected["labels"]
    assert as_json("eval", "--model", old / "model", "--data", old / "imported")["n"] == 2
    shutil.copy(old / "results.h5", ".")
    assert "dpo:swap" in run("report", ".").stdout


def test_results_of_format_1_get_the_whole_report():
    Path("old").mkdir()
    Path("old/results.h5").write_bytes((FIXTURES / "format-1/results.h5").read_bytes())
    assert "full-time accuracy" in run("report", "old").stdout and list(Path("old/figures").glob("*.pdf"))


def test_a_checkpoint_of_the_first_version_starts_a_new_run():
    shutil.copytree(FIXTURES / "format-1/model", "old")
    Path("old/config.json").unlink()
    with safetensors.safe_open("old/model.safetensors", "np") as model:
        tensors = {name: model.get_tensor(name) for name in model.offset_keys()}
        moments = {f"adamw.mean.{name}": tensor * 0 for name, tensor in tensors.items()}
        metadata = {"reader": model.metadata()["reader"]}
        safetensors.numpy.save_file(tensors | moments, "old/checkpoint.safetensors", metadata)
    Path("old/model.safetensors").unlink()
    command = ("train", "--data", "render:synclock", "--samples", 8, "--rate", 0)
    refused(*command, "--out", "old", saying="logic")
    run(*command, "--init", "old/checkpoint.safetensors", "--out", "new")
    learned = safetensors.numpy.load_file("new/model.safetensors")
    assert all((learned[name] == tensors[name]).all() for name in tensors if name.endswith("weight"))


def test_a_wild_set_opens_and_grows():
    assert digest(SECOND / "wild", "--verify") == "eff64a27c5327d1914703e54570e1c4d"
    assert [row[2] for row in labels(SECOND / "wild")] == ["10:16", "06:48", "11:32", "09:02"]
    shutil.copytree(SECOND / "wild", "grown")
    for folder in ("grown", "new"):
        run("generate", "--preset", "wild", "--seed", 5, "--count", 6, "--out", folder)
    assert digest("grown") == digest("new")


def readings(model):
    run("export", SECOND / "wild", "--format", "imagefolder", "--out", "pictures")
    return as_json(
        "read", "--model", SECOND / model, "--view", "box", *sorted(Path("pictures").rglob("*.jpg"))
    )


def test_a_tiny_model_reads_as_it_did():
    read = readings("tiny")
    assert [row["time"] for row in read] == ["09:50", "03:14", "05:28", "12:01"]
    assert [row["confidence"] for row in read] == pytest.approx(
        [0.060715, 0.039754, 0.020366, 0.031435], rel=1e-3
    )


@pytest.fixture
def base_on_the_hub(monkeypatch):
    """The adapters name their base hf:fixtures/gemma, which is a tiny model with random weights."""
    repository = Path("hub/models--fixtures--gemma").resolve()
    revision = "a" * 40
    shutil.copytree(SECOND / "base", repository / "snapshots" / revision)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(revision)
    monkeypatch.setenv("HF_HUB_CACHE", str(repository.parent))
    monkeypatch.setenv("PATH", f"{sys.base_prefix}/bin", prepend=":")


@pytest.mark.usefixtures("base_on_the_hub")
def test_an_adapter_answers_as_it_did():
    expected = [1.33232e-6, 1.29513e-6, 1.32887e-6, 1.27315e-6]
    assert [row["confidence"] for row in readings("adapter")] == pytest.approx(expected, rel=1e-3)


@pytest.mark.usefixtures("base_on_the_hub")
def test_an_unfinished_run_ends_as_it_would_have():
    shutil.copytree(SECOND / "unfinished", "run")
    command = (
        "train --data render:synclock --count 16 --model hf:fixtures/gemma --lora-rank 2 --answer-tokens 4"
    )
    done = run(*command.split(), "--samples", 120, "--batch", 4, "--rate", 0.01, "--out", "run")
    assert "Resuming after step 20 of 30" in done.stderr
    assert config("run")["last"]["loss"] == pytest.approx(20.877182, rel=1e-3)


@pytest.mark.parametrize(("objective", "weight"), [("dpo", 0.5), ("further-sft", 1)])
def test_a_run_on_pairs_of_version_2_is_known_by_its_auxiliary_weight(objective, weight):
    command = [
        "train",
        "--data",
        "render:synclock",
        "--init",
        SECOND / "tiny",
        "--samples",
        8,
        "--out",
        "run",
    ]
    command += ["--objective", objective, *(["--sft-weight", 0.5] if objective == "dpo" else [])]
    run(*command, "--aux-weight", weight)
    marker = json.loads(Path("run/clocksmith.json").read_text())
    del marker["settings"]["aux_weight"]
    marker["settings"] |= {"beta": 0.3, "sft_weight": 0.5}
    Path("run/clocksmith.json").write_text(json.dumps(marker))
    refused(*command, saying=f"aux_weight is {weight}")
    run(*command, "--aux-weight", weight)


def test_results_of_format_2_give_the_same_figures():
    shutil.copy(SECOND / "results.h5", ".")
    printed = run("report", ".").stdout
    assert "6 of 12 cells failed" in printed and "Swap-DPO" in printed
    for old, new in zip(read_csv(SECOND / "results.csv"), read_csv("results.csv"), strict=True):
        assert old.items() <= new.items()
