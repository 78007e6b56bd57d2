"""A made-up set with the layout of TickTockVQA, its mean of 300 kB a photo, and frames up to 3,840 px."""

import io
import json
import time
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

SIZES = [(640, 480)] * 6 + [(1024, 768)] * 7 + [(1920, 1080)] * 6 + [(3840, 2160)]


def made_up_photo(width: int, height: int, seed: int) -> bytes:
    """Noise at several scales, which costs a decoder about what a photo does."""
    random = np.random.default_rng(seed)
    picture = np.full((height, width, 3), 128.0, dtype=np.float32)
    for cell, depth in ((200, 0.5), (24, 0.25), (4, 0.13), (1, 0.066)):
        noise = Image.fromarray(
            random.integers(0, 256, (height // cell + 1, width // cell + 1, 3), dtype=np.uint8)
        )
        picture += (
            np.asarray(noise.resize((width, height), Image.Resampling.BILINEAR), dtype=np.float32) - 128
        ) * depth
    file = io.BytesIO()
    Image.fromarray(picture.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=90)
    return file.getvalue()


def make_set(folder: Path, count: int) -> None:
    """Pictures repeat, but a comment makes each file's bytes its own, so no cache can tell."""
    (folder / "images" / "train").mkdir(parents=True)
    pictures = [made_up_photo(width, height, seed) for seed, (width, height) in enumerate(SIZES)]
    rows = []
    for index in range(count):
        picture = pictures[index % len(pictures)]
        name = f"train/{index}.jpg"
        (folder / "images" / name).write_bytes(
            picture[:2] + b"\xff\xfe\x00\x0a" + b"%08d" % index + picture[2:]
        )
        rows.append({"image_path": name, "hour": index % 12, "minute": index % 60, "source": "made up"})
    (folder / "annotations.json").write_text(json.dumps(rows))


def pillow_view(reduced: bool, path: Path) -> bytes:
    with Image.open(path) as image:
        if reduced:
            image.draft("RGB", (64, 64))
        return ImageOps.pad(
            ImageOps.exif_transpose(image).convert("RGB"), (64, 64), Image.Resampling.BILINEAR
        ).tobytes()


def pillow_rate(folder: Path, cores: int, reduced: bool) -> float:
    files = sorted(folder.glob("images/train/*.jpg"))[:2000]
    with Pool(cores) as pool:
        start = time.perf_counter()
        pool.map(partial(pillow_view, reduced), files, chunksize=10)
        return len(files) / (time.perf_counter() - start)
