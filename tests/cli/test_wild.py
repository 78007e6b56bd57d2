import io
from collections import Counter
from itertools import pairwise
from pathlib import Path

import h5py
import numpy as np
from PIL import Image
from program import BUILD, as_json, digest, labels, read_lines, refused, run


def pictures(folder):
    with h5py.File(next(Path(folder).glob("shard-*.h5"))) as shard:
        offsets, data = shard["offsets"][:], shard["images"][:].tobytes()
    return [np.array(Image.open(io.BytesIO(data[a:b]))) for a, b in pairwise(offsets)]


def test_the_bytes_depend_on_neither_the_threads_nor_the_processor():
    command = ("generate", "--preset", "wild", "--count", 150, "--size", 97)
    run(*command, "--out", "a")
    run(
        *command,
        "--out",
        "b",
        "--threads",
        1,
        env={
            "OPENCV_CPU_DISABLE": "AVX2,FMA3,AVX,SSE4.2,SSE4.1",
            "PIXMAN_DISABLE": "ssse3 sse2",
            "JSIMD_FORCENONE": "1",
        },
    )
    assert digest("a") == digest("b")


def test_each_image_has_ticktockvqas_categories():
    Path("p.toml").write_text('base = "wild"\ncamera = { rotated = 0.1, flipped = 0.1 }\n')
    tags = as_json("inspect", "render:p.toml", "--count", 600)["tags"]
    assert {"Wall clocks", "Tower clocks", "Wristwatches", "Alarm/Desk clocks", "Post clocks"} < tags[
        "clock_type"
    ].keys()
    assert tags["transformation"].keys() == {"Normal", "Partial", "Rotated", "Flipped"}
    assert tags["environment"].keys() == {"Indoor", "Outdoor"} and sum(tags["design"].values()) == 600


def test_scenes_without_a_clock_keep_their_rows_in_step():
    Path("p.toml").write_text('base = "wild"\nscene = { chance = 1, empty = 0.4 }\n')
    run("generate", "--preset", "p.toml", "--count", 30, "--size", 64, "--out", "set")
    with h5py.File(next(Path("set").glob("shard-*.h5"))) as shard:
        empty = shard["time"][:] == 720
        assert 3 < empty.sum() < 27 and list(np.isnan(shard["keypoints"][:, 0, 0])) == list(empty)
        corner = shard["keypoints"][:, 0][~empty] - shard["box"][:, :2][~empty]
        assert (corner > 0).all() and (corner < shard["box"][:, 2:][~empty]).all()
    run("export", "set", "--format", "control", "--out", "control")
    masks = [np.array(Image.open(file)).any() for file in sorted(Path("control/masks").iterdir())]
    assert not any(np.array(masks)[empty]) and sum(masks) > 0
    run("train", "--data", "set", "--samples", 32, "--out", "m")


def test_backgrounds_are_the_users_photos_and_part_of_the_sets_identity():
    Path("walls").mkdir()
    Image.new("RGB", (300, 200), (255, 0, 255)).save("walls/a.png")
    command = ("generate", "--preset", "wild-scenes", "--size", 64, "--backgrounds", "walls", "--out", "set")
    run(*command, "--count", 12)
    medians = [np.median(picture, (0, 1)) for picture in pictures("set")]
    assert sum(red > green + 20 and blue > green + 20 for red, green, blue in medians) >= 8
    Image.new("RGB", (300, 200), (0, 255, 0)).save("walls/a.png")
    refused(*command, "--count", 20, saying="other settings")
    Path("walls/b.jpg").write_bytes(b"no picture")
    refused(*command, "--count", 20, saying="b.jpg")
    refused(
        "preview", "render:wild", "--backgrounds", "gone", "--out", "s.png", saying='"gone" hold 0 images'
    )
    refused(
        "preview", "render:synclock", "--backgrounds", "walls", "--out", "s.png", saying="for wild presets"
    )


def test_times_follow_another_sets_training_split(photos):
    rows = [
        f"{i}.jpg,{'train' if i < 50 else 'test'},{'10:10' if i < 40 else '3:00' if i < 50 else '6:30'}"
        for i in range(60)
    ]
    (photos / "labels.csv").write_text("\n".join(["file,split,time", *rows]))
    times = Counter(row[2] for row in labels("render:wild", "--times", photos, "--count", 500))
    assert times.keys() == {"10:10", "03:00"} and 0.7 < times["10:10"] / 500 < 0.9


def test_a_folder_of_fonts_is_found_again_from_anywhere(monkeypatch):
    Path("mine/fonts").mkdir(parents=True)
    Path("mine/fonts/a.TTF").write_bytes((BUILD / "share/clocksmith/fonts/Lato-Bold.ttf").read_bytes())
    Path("mine/p.toml").write_text('base = "wild"\ndial.fonts = ["fonts"]\n')
    run("generate", "--preset", "mine/p.toml", "--count", 3, "--size", 64, "--out", "set")
    monkeypatch.chdir("mine/fonts")
    run("export", "../../set", "--format", "control", "--out", "control")
    assert len(read_lines("control/manifest.jsonl")) == 3
