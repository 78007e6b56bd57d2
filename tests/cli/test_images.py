"""Images are read as a viewer shows them. Pillow is the reference."""

import os
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps
from program import FIXTURES, as_json, contents, read_lines, refused, run


def as_shown(path):
    image = ImageOps.exif_transpose(Image.open(path))
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image) / 257).round().astype(np.uint8))
    white = Image.new("RGBA", image.size, "white")
    return np.asarray(Image.alpha_composite(white, image.convert("RGBA")).convert("RGB"), dtype=float)


def check_export(data):
    run("export", data, "--format", "imagefolder", "--out", "out")
    rows = read_lines("out/manifest.jsonl")
    for row in rows:
        naive = np.asarray(Image.open(f"out/{row['file']}").convert("RGB"))
        assert np.abs(naive - as_shown(Path(data) / row["id"])).mean() < 3, row["id"]
    return len(rows)


def write_labels(folder, extra=""):
    names = sorted(path.name for path in Path(folder).iterdir())
    header = "file,time,x,y,w,h" if extra else "file,time"
    (Path(folder) / "labels.csv").write_text("\n".join([header, *(f"{name},1:00{extra}" for name in names)]))


def test_odd_images():
    assert check_export(FIXTURES / "label-forms/odd-images") == 6


def test_every_orientation_and_format(photos):
    Path("data").mkdir()
    picture = Image.open(photos / "0.jpg").crop((0, 0, 200, 120))
    see_through = picture.copy()
    see_through.putalpha(Image.linear_gradient("L").resize(picture.size))
    for turn in range(1, 9):
        exif = Image.Exif()
        exif[0x0112] = turn
        picture.save(f"data/{turn}.jpg", exif=exif, quality=95)
        for kind in ("png", "webp"):
            see_through.save(f"data/{turn}.{kind}", exif=exif)
    see_through.convert("LA").save("data/grey.png")
    see_through.quantize().save("data/palette.png")
    picture.save("data/progressive.jpg", progressive=True)
    for kind in ("bmp", "gif", "tif"):
        picture.save(f"data/plain.{kind}")
    Path("data/trailer.jpg").write_bytes((photos / "0.jpg").read_bytes() + b"a phone's video")
    write_labels("data")
    assert check_export("data") == 31


def test_a_box_refers_to_the_upright_image_and_is_clamped():
    Path("data").mkdir()
    upright = Image.new("RGB", (1200, 2000), "blue")
    upright.paste("red", (500, 1300, 1200, 2000))
    exif = Image.Exif()
    exif[0x0112] = 6
    upright.rotate(90, expand=True).save("data/a.jpg", exif=exif)
    write_labels("data", ",600,1400,900,900")
    run("preview", "data", "--out", "sheet.png")
    assert np.abs(np.asarray(Image.open("sheet.png"), dtype=int)[4:164, 4:164] - (255, 0, 0)).max() < 8
    run("export", "data", "--format", "imagefolder", "--out", "out")
    assert read_lines("out/manifest.jsonl")[0]["bbox"] == [600, 1400, 600, 600]


@pytest.mark.parametrize("kind", ["jpg", "png", "webp", "gif", "bmp", "tif"])
def test_a_cut_file_is_a_bad_row(photos, kind):
    Path("data").mkdir()
    Image.open(photos / "0.jpg").save(f"whole.{kind}")
    whole = Path(f"whole.{kind}").read_bytes()
    for length in (0, 10, 40, len(whole) // 2):
        Path(f"data/{length}.{kind}").write_bytes(whole[:length])
    write_labels("data")
    refused("inspect", "data", "--labels", saying="4 problems")


def test_limits_and_heic(photos):
    Path("data").mkdir()
    Image.new("L", (8, 8)).save("small.png")
    small = Path("small.png").read_bytes()
    Path("data/bomb.png").write_bytes(small[:16] + struct.pack(">II", 30_000, 30_000) + small[24:])
    Path("data/phone.jpg").write_bytes(b"\0\0\0\x18ftypheic" + bytes(30))
    Path("data/huge.jpg").write_bytes((photos / "0.jpg").read_bytes())
    os.truncate("data/huge.jpg", 5 << 30)
    write_labels("data")
    refused("inspect", "data", saying=["30000 x 30000", "heif-convert", "larger than 256 MB"])


def test_the_cache_follows_content_and_survives_damage(model):
    Path("data").mkdir()
    random = np.random.default_rng(0)

    def confidences():
        as_json(
            "eval",
            "--model",
            model,
            "--data",
            "data",
            "--save",
            "p.csv",
            env={"CLOCKSMITH_CACHE": "cache"},
        )
        return Path("p.csv").read_text()

    def new_photo():
        coarse = Image.fromarray(random.integers(0, 256, (40, 60, 3), dtype=np.uint8))
        coarse.resize((1200, 800)).save("data/a.jpg", quality=95)

    new_photo()
    write_labels("data")
    first = confidences()
    (entry,) = (Path("cache") / name for name in contents("cache"))
    written = entry.stat().st_mtime_ns
    assert confidences() == first and entry.stat().st_mtime_ns == written
    entry.write_bytes(bytes(entry.stat().st_size))
    assert confidences() == first
    new_photo()
    assert confidences() != first
