import functools
import os
import shutil
import sys
from pathlib import Path

import pytest
from program import ROOT, read_lines, run

USER_IS_OFFLINE = os.environ.get("HF_HUB_OFFLINE", "0")
EASY_PRESET = """
shadows.chance = 0
stray_lines.count = 0
pose.corner_shift = 0.01
face.colour = { light = 1, grey = 0, vivid = 0 }
hands = { second_chance = 0, alarm_chance = 0, hour_length = 0.6, minute_width = 0.05, minute_length = 0.8 }
effects = { blur_chance = 0, downscale_chance = 0 }
"""


@pytest.fixture(scope="session", autouse=True)
def _private_caches(tmp_path_factory):
    folder = tmp_path_factory.mktemp("caches")
    os.environ.update(
        CLOCKSMITH_CACHE=str(folder), HF_DATASETS_CACHE=str(folder / "datasets"), HF_HUB_OFFLINE="1"
    )


@pytest.fixture
def on_cpu(monkeypatch):
    """Hides any GPU, for a test that needs results to repeat exactly or that is about the CPU."""
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")


@pytest.fixture
def hub(monkeypatch):
    """Gives a function that downloads published models, or skips the test if it cannot."""
    import huggingface_hub

    monkeypatch.setenv("HF_HUB_OFFLINE", USER_IS_OFFLINE)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", USER_IS_OFFLINE != "0")
    # The client overflows on a timeout of over 24 days, which some hosts set to mean none.
    timeout = min(huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT, 3600)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT", timeout)
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{sys.base_prefix}/bin")

    def need(*names):
        for name in names:
            try:
                huggingface_hub.snapshot_download(
                    name.removeprefix("hf:"),
                    allow_patterns=["*.json", "*.safetensors"],
                    ignore_patterns="*/*",
                )
            except huggingface_hub.errors.LocalEntryNotFoundError:
                pytest.skip(f"{name} is not in the hub's cache, and the hub cannot be reached")

    return need


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def easy_preset(tmp_path_factory):
    path = tmp_path_factory.mktemp("preset") / "easy.toml"
    path.write_text(EASY_PRESET)
    return path


@pytest.fixture(scope="session")
def model(tmp_path_factory, easy_preset):
    """A reader that gets most easy clocks right."""
    folder = tmp_path_factory.mktemp("model")
    run(
        "train",
        "--data",
        f"render:{easy_preset}",
        "--out",
        folder,
        "--samples",
        "4k",
        "--batch",
        32,
        "--augment",
        0.2,
    )
    return folder


@pytest.fixture(scope="session")
def _pictures(tmp_path_factory, easy_preset):
    folder = tmp_path_factory.mktemp("pictures")
    run(
        "export",
        f"render:{easy_preset}",
        "--count",
        60,
        "--seed",
        9,
        "--format",
        "imagefolder",
        "--out",
        folder,
    )
    return [(folder / row["file"], row["time"]) for row in read_lines(folder / "manifest.jsonl")]


@pytest.fixture
def photos(_pictures):
    """A user's folder of 60 pictures, 0.jpg to 59.jpg, with a labels.csv and no splits."""
    folder = Path("photos")
    folder.mkdir()
    for index, (path, _) in enumerate(_pictures):
        shutil.copy(path, folder / f"{index}.jpg")
    rows = [f"{index}.jpg,{time},video{index // 3}\n" for index, (_, time) in enumerate(_pictures)]
    (folder / "labels.csv").write_text("file,time,video\n" + "".join(rows))
    return folder


@pytest.fixture(scope="session")
def real_clocks():
    folder = ROOT.parent / "shared" / "real-clocks"
    if not folder.is_dir():
        pytest.skip("the third-party photos in ../shared/real-clocks are absent")
    return folder


@pytest.fixture(scope="session")
def vlms(tmp_path_factory):
    """Gives the folder of a tiny VLM with random weights, by its family."""
    from tests.reference.vlm_checkpoints import make_model

    @functools.cache
    def folder_of(family):
        folder = tmp_path_factory.mktemp(family)
        for part in make_model(family):
            part.save_pretrained(folder)
        return folder

    return folder_of


@pytest.fixture(scope="session")
def vlm(vlms):
    return vlms("gemma")


@pytest.fixture
def own_hub(monkeypatch, tmp_path):
    """Stands in for the hub's client. Gives a function that publishes a folder as a commit of a name."""
    client = tmp_path / "own-hub" / "hf"
    client.parent.mkdir()
    client.write_text(
        "#!/bin/sh\nrevision=main\n"
        "for word; do case $word in --revision=*) revision=${word#*=};; esac; done\n"
        f'realpath --canonicalize-existing "{client.parent}/$2/$revision"\n'
    )
    client.chmod(0o755)
    monkeypatch.setenv("PATH", f"{client.parent}:{os.environ['PATH']}")

    def publish(name, folder, commit="c1"):
        place = shutil.copytree(folder, client.parent / name / commit)
        (place.parent / "main").unlink(missing_ok=True)
        (place.parent / "main").symlink_to(commit)
        return place

    return publish
