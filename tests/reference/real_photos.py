"""python -m tests.reference.real_photos CLOCKSMITH MODEL FOLDER: a reader's accuracy and calibration.

FOLDER/labels.csv has the columns file, hour, minute, x, y, w and h. Rows without a box are left out.
"""

import csv
import json
import math
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import Image
from scipy.stats import binomtest

ANGLES = (20, 45, 90, 180)
LEAST_TURNED = 80  # pixels
SMALL = 32


def variants(photo: Image.Image, box: list[float]) -> Iterator[tuple[str, Image.Image, list[float] | None]]:
    """The photo as it is, shrunk, flipped and turned, each with its name and its box."""
    x, y, width, height = box
    side = max(width, height)
    yield "box", photo, box
    yield "scene", photo, None
    if (scale := SMALL / side) < 1:
        size = (round(photo.width * scale), round(photo.height * scale))
        yield "small", photo.resize(size, Image.Resampling.LANCZOS), [value * scale for value in box]
    if side < LEAST_TURNED:
        return
    yield "upright", photo, box
    yield "flipped", photo.transpose(Image.Transpose.FLIP_LEFT_RIGHT), [photo.width - x - width, *box[1:]]
    middle = (round(x + width / 2), round(y + height / 2))
    reach = round(side)
    around = photo.crop((middle[0] - reach, middle[1] - reach, middle[0] + reach, middle[1] + reach))
    for angle in ANGLES:
        # The box around the turned ellipse.
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        across, down = math.hypot(width * cos, height * sin), math.hypot(width * sin, height * cos)
        turned = around.rotate(angle, Image.Resampling.BICUBIC)
        yield f"turned {angle}", turned, [reach - across / 2, reach - down / 2, across, down]


def is_right(said: str, row: dict[str, Any]) -> bool:
    if ":" not in said:
        return False
    hour, minute = (int(part) for part in said.split(":"))
    return (hour - int(row["hour"])) % 12 == 0 and (minute - int(row["minute"]) + 2) % 60 <= 4


def share(rights: list[bool]) -> str:
    low, high = binomtest(sum(rights), len(rights)).proportion_ci(method="wilson")
    return f"{100 * sum(rights) / len(rights):.1f}% [{100 * low:.1f}, {100 * high:.1f}] of {len(rights)}"


def measure(program: str, model: str, folder: Path) -> dict[str, list[tuple[bool, float]]]:
    """For each variant, whether each answer was right, and its confidence."""
    rows = [row for row in csv.DictReader((folder / "labels.csv").read_text().splitlines()) if row["x"]]
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "data")
        data.mkdir()
        made = {}
        for index, row in enumerate(rows):
            photo = Image.open(folder / row["file"]).convert("RGB")
            for name, picture, box in variants(photo, [float(row[key]) for key in "xywh"]):
                file = f"{index} {name}.png"
                picture.save(data / file, compress_level=1)
                made[file] = (
                    name,
                    row,
                    {"file": file, "time": f"{row['hour']}:{int(row['minute']):02}", "bbox": box},
                )
        (data / "labels.json").write_text(json.dumps([label for _, _, label in made.values()]))
        answers = Path(scratch, "answers.csv")
        subprocess.check_output([program, "eval", "--model", model, "--data", data, "--save", answers])
        results: dict[str, list[tuple[bool, float]]] = {}
        for answer in csv.DictReader(answers.read_text().splitlines()):
            name, row, _ = made[answer["file"]]
            results.setdefault(name, []).append(
                (is_right(answer["prediction"], row), float(answer["confidence"]))
            )
    return results


def main(program: str, model: str, folder: Path) -> None:
    results = measure(program, model, folder)
    for name, answers in results.items():
        sure = [right for right, confidence in answers if confidence >= 0.9]
        print(f"{name}: {share([right for right, _ in answers])}; at 0.9 or more, {sum(sure)} of {len(sure)}")
    pooled = [
        answer for name, answers in results.items() if name not in ("upright", "scene") for answer in answers
    ]
    for low, high in ((0, 0.5), (0.5, 0.9), (0.9, 2)):
        if rights := [right for right, confidence in pooled if low <= confidence < high]:
            print(f"All with boxes, confidence from {low}: {share(rights)}")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
