"""Published encoders and the detector. These tests download their weights."""

import json
import math
import shutil
from pathlib import Path

import pytest
from PIL import Image
from program import BUILD, as_json, read_csv, refused, run

from tests.reference import parity_pretrained
from tests.reference.programs import Programs


def test_their_outputs_match_pythons(hub):
    hub(*parity_pretrained.ENCODERS, parity_pretrained.DETECTOR)
    assert parity_pretrained.check(Programs(BUILD / "bin"))


@pytest.mark.parametrize("name", ["timm/resnet18.a1_in1k", "hf:facebook/dinov2-small"])
def test_an_encoder_trains_with_sft_and_dpo_and_then_stands_alone(name, photos, hub):
    hub(name)
    common = ("train", "--data", photos, "--batch", 4, "--samples", 8)
    run(*common, "--model", name, "--image-size", 56, "--out", "sft")
    no_hub = {"PATH": ""}
    run(*common, "--init", "sft", "--objective", "dpo", "--out", "dpo", env=no_hub)
    assert float(read_csv("dpo/log.csv")[0]["loss"]) == pytest.approx(math.log(2), abs=1e-4)
    assert as_json("eval", "--model", "dpo", "--data", photos, env=no_hub)["n"] == 6
    refused("eval", "--model", name, "--data", photos, saying="until it is trained")


@pytest.fixture
def scenes(photos):
    """A clock on a wall, and the wall alone."""
    wall = Image.new("RGB", (640, 480), (200, 190, 170))
    wall.save("wall.png")
    Path("p.toml").write_text(
        'base = "wild"\n[case]\n'
        "kinds = { wall = 1, tower = 0, post = 0, alarm = 0, mantel = 0, watch = 0, illustration = 0 }\n"
    )
    run("export", "render:p.toml", "--count", 5, "--format", "imagefolder", "--out", "clocks")
    wall.paste(Image.open(sorted(Path("clocks").rglob("*.jpg"))[3]).resize((160, 160)), (400, 80))
    wall.save("scene.png")
    return ["scene.png", "wall.png"]


def test_the_locator_finds_a_clock_falls_back_and_remembers(model, scenes, hub):
    hub(parity_pretrained.DETECTOR)
    command = ("read", "--model", model, "--view", "locate", *scenes)
    found, absent = as_json(*command, "--draw", "marked")
    x, y, width, height = found["box"]
    assert abs(x + width / 2 - 480) < 25 and abs(y + height / 2 - 160) < 25 and 80 < width < 180
    assert absent["box"] is None and Image.open(found["drawing"]).size == (640, 480)
    assert run(*command, "--csv").stdout.startswith("file,prediction,confidence,x,y,w,h\n")
    assert absent["time"] == as_json("read", "--model", model, "--view", "whole", "wall.png")[0]["time"]

    Path("set").mkdir()
    for name, time in zip(scenes, ("03_30", "04_00"), strict=True):
        shutil.copy(name, f"set/coco_{time}.png")
    done = run("eval", "--model", model, "--data", "set", "--view", "locate", "--json")
    scores = json.loads(done.stdout)
    assert (scores["view"], scores["not_located"], scores["detector_may_have_seen"]) == ("locate", 1, True)
    assert "1 of 2 images" in done.stderr


def test_detr_is_needed_only_when_asked_for(model):
    Image.new("RGB", (640, 480)).save("large.png")
    no_hub = {"PATH": ""}
    run("read", "--model", model, "large.png", env=no_hub)
    refused("read", "--model", model, "--view", "locate", "large.png", env=no_hub, saying="shipped:detector")
