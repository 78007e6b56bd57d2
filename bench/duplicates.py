"""Measures both errors of `audit`'s search for near duplicates: copies missed, and look-alikes joined."""

import argparse
import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

# One clock, lit and placed alike, so that only its hands differ.
ONE_CLOCK = """
background.colour = { red = 0, grey = 0, vivid = 0, light = 1 }
case = { square_chance = 0, width = 0.1, colour = { vivid = 0, dark = 1 } }
shadows.chance = 0
stray_lines.count = 0
pose.corner_shift = 0
"""


@dataclass
class Errors:
    originals: int
    copies: int
    missed: int
    false_groups: int  # groups that hold two different originals


def default_program() -> Path:
    return (
        Path(os.environ.get("CLOCKSMITH_BUILD", Path(__file__).parents[1] / "build/cpu")) / "bin/clocksmith"
    )


def measure(program: Path, folder: Path, originals: list[Image.Image]) -> Errors:
    """Each original gets one copy, at 50% to 120% of its size and a JPEG quality of 50 to 95."""
    data = folder / "data"
    data.mkdir()
    random = np.random.default_rng(0)
    for index, image in enumerate(originals):
        image.save(data / f"{index}-original.png")
        scale = random.uniform(0.5, 1.2)
        copy = image.resize(
            (round(image.width * scale), round(image.height * scale)), Image.Resampling.LANCZOS
        )
        copy.save(data / f"{index}-copy.jpg", quality=int(random.integers(50, 96)))
    (data / "labels.json").write_text(json.dumps({path.name: "1:00" for path in data.iterdir()}))
    found = json.loads(subprocess.check_output([program, "audit", data, "--json", "--out", folder / "audit"]))
    groups = [
        [image["id"].split("-")[0] for image in group["images"]] for group in found["duplicates"]["groups"]
    ]
    matched = sum(len(group) - len(set(group)) for group in groups)
    return Errors(
        len(originals), len(originals), len(originals) - matched, sum(len(set(g)) > 1 for g in groups)
    )


def measure_rendered(program: Path, folder: Path, count: int) -> Errors:
    """Look-alikes: one dial, with the hands of `count` different clocks painted on it."""
    (folder / "one.toml").write_text(ONE_CLOCK)
    export = folder / "control"
    data = f"render:{folder / 'one.toml'}"
    subprocess.check_output(
        [program, "export", data, "--count", str(count), "--format", "control", "--out", export]
    )
    rows = [json.loads(line) for line in (export / "manifest.jsonl").read_text().splitlines()]
    dial = Image.open(export / rows[0]["file"])
    masks = {
        row["time"][:4]: export / "masks" / f"{row['id']}.png" for row in rows if row["time"][4] in "01234"
    }
    black = Image.new("RGB", dial.size)
    return measure(
        program, folder, [Image.composite(black, dial, Image.open(mask)) for mask in masks.values()]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="*", help="folders of distinct photos")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print("one dial at different times:", measure_rendered(default_program(), Path(folder), 1000))
    for photos in options.photos:
        images = [
            ImageOps.exif_transpose(Image.open(path)).convert("RGB") for path in sorted(photos.glob("*.jpg"))
        ]
        with tempfile.TemporaryDirectory() as folder:
            print(f"{photos}:", measure(default_program(), Path(folder), images))


if __name__ == "__main__":
    main()
