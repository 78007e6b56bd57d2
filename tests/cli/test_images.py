"""Images are read as a viewer shows them. Pillow is the reference."""

import os
import shutil
import struct
import zlib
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


def test_transparency_of_every_kind_is_white(photos):
    assert check_export(FIXTURES / "label-forms/grey-colour-key") == 2
    shutil.rmtree("out")
    Path("data").mkdir()
    picture = Image.open(photos / "0.jpg").crop((0, 0, 200, 120))
    picture.paste((9, 9, 9), (0, 0, 100, 60))
    picture.save("data/key.png", transparency=(9, 9, 9))
    picture.convert("L").save("data/grey-key.png", transparency=9)
    palette = picture.quantize()
    for kind in ("png", "gif"):
        palette.save(f"data/palette.{kind}", transparency=palette.getpixel((0, 0)))
    picture.putalpha(Image.linear_gradient("L").resize(picture.size))
    picture.convert("LA").save("data/grey.tif")
    picture.save("data/colour.tif")
    picture.save("data/turned.tif", tiffinfo={0x0112: 3})
    write_labels("data")
    assert check_export("data") == 7


def decoded_row(content):
    Path("data").mkdir()
    Path("data/a.png").write_bytes(content)
    write_labels("data")
    run("export", "data", "--format", "imagefolder", "--out", "out")
    (row,) = read_lines("out/manifest.jsonl")
    return np.asarray(Image.open(f"out/{row['file']}"))[0, :, 0].tolist()


@pytest.mark.parametrize(
    ("depth", "samples", "key", "shown"),
    [
        (1, b"\x40", 0, [255, 255]),
        (2, b"\x60", 1, [255, 170]),
        (4, b"\x21", 2, [255, 17]),
        (16, b"\x10\x10\x10\x11", 0x1010, [255, 16]),
    ],
)
def test_a_grey_key_at_every_depth(depth, samples, key, shown):
    chunks = [b"IHDR" + struct.pack(">IIB4x", 2, 1, depth), b"tRNS" + struct.pack(">H", key)]
    chunks += [b"IDAT" + zlib.compress(b"\0" + samples), b"IEND"]
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    assert decoded_row(b"\x89PNG\r\n\x1a\n" + b"".join(framed)) == shown


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (b"P1 2 1 1 0\n", [0, 255]),
        (b"P4 2 1\n\x80", [0, 255]),
        (b"P2\n# a note\n2 1 15 5 15\n", [85, 255]),
        (b"P2 2 1 1023 341 1023\n", [85, 255]),
        (b"P5 2 1 15\n\x05\x0f", [85, 255]),
        (b"P5 2 1 1023\n\x01\x55\x03\xff", [85, 255]),
        (b"P3 1 1 15 5 0 0\n", [85]),
        (b"P6 1 1 255\n\x55\x00\x00", [85]),
    ],
)
def test_a_pnm_is_scaled_to_its_white(content, shown):
    assert decoded_row(content) == shown


def test_a_video_is_called_a_video():
    Path("data").mkdir()
    Path("data/film.mp4").write_bytes(b"\0\0\0\x18ftypisom" + bytes(30))
    write_labels("data")
    assert "HEIC" not in refused("inspect", "data", saying='"film.mp4" is a video')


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


@pytest.mark.parametrize("kind", ["jpg", "png", "webp", "gif", "bmp", "tif", "ppm"])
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
            "--view",
            "box",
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
