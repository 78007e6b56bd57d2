"""The shipped reader and detector, on clocks that Pillow draws and on real photos."""

import csv
import io
import math
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from program import PROGRAM, ROOT, as_json, assert_dpo_starts_at_ln_2, config, read_csv, refused, run

from tests.reference import real_photos

SHIPPED = "shipped:reader"


def dial(hour, minute, size=200, numerals=True):
    """A wall clock on a clear ground."""
    picture = Image.new("RGBA", (800, 800))
    pen = ImageDraw.Draw(picture)

    def place(degrees, radius):
        return (
            400 + radius * math.sin(math.radians(degrees)),
            400 - radius * math.cos(math.radians(degrees)),
        )

    pen.ellipse((0, 0, 799, 799), "ivory", "saddlebrown", 36)
    for mark in range(60):
        pen.line([place(6 * mark, 320), place(6 * mark, 350)], "black", 4 if mark % 5 else 12)
    for number in range(1, 13 if numerals else 0):
        pen.text(
            place(30 * number, 265), str(number), "black", ImageFont.load_default(96), "mm", stroke_width=2
        )
    for degrees, length, width in ((30 * hour + minute / 2, 190, 28), (6 * minute, 305, 18)):
        pen.line([place(degrees, -40), place(degrees, length)], "black", width)
    return picture.resize((size, size), Image.Resampling.LANCZOS)


def room(name, *clocks, size=(640, 480)):
    """Saves a cluttered wall, with each clock centred on its place."""
    random = np.random.default_rng(0)
    picture = Image.new("RGB", size, "tan")
    pen = ImageDraw.Draw(picture)
    for shape in (pen.rectangle, pen.ellipse) * 15:
        corner = random.uniform(0, size)
        shape((*corner, *(corner + random.uniform(10, 120, 2))), tuple(random.integers(0, 256, 3).tolist()))
    for clock, (x, y) in clocks:
        picture.paste(clock, (x - clock.width // 2, y - clock.height // 2), clock)
    picture.save(name, quality=92)
    return name


def shows(reading, hour, minute):
    return real_photos.is_right(reading["time"], {"hour": hour, "minute": minute})


def centre_of(reading):
    x, y, width, height = reading["box"]
    return (x + width / 2, y + height / 2)


@pytest.mark.parametrize(
    ("size", "picture"),
    [(36, (640, 480)), (150, (480, 640)), (100, (100, 100)), (260, (4000, 3000)), (900, (3000, 900))],
)
def test_a_clock_of_any_size_is_found_and_read_with_no_options_or_network(size, picture):
    place = tuple(max(size // 2, side // 3) for side in picture)
    (reading,) = as_json("read", room("a.jpg", (dial(4, 47, size), place), size=picture), env={"PATH": ""})
    assert shows(reading, 4, 47)
    assert math.dist(centre_of(reading), place) < size / 10


def test_turned_and_flipped_clocks_are_read_as_they_show():
    turned = [dial(7, 22).rotate(angle, Image.Resampling.BICUBIC) for angle in range(0, 360, 25)]
    clocks = turned + [clock.transpose(Image.Transpose.FLIP_LEFT_RIGHT) for clock in turned[::4]]
    readings = as_json("read", *(room(f"{i}.jpg", (clock, (300, 200))) for i, clock in enumerate(clocks)))
    assert [shows(reading, 7, 22) for reading in readings] == [True] * len(clocks)


def test_a_dial_without_numerals_is_taken_as_upright_with_less_confidence():
    plain, numbered = as_json(
        "read", *(room(f"{n}.jpg", (dial(7, 22, numerals=n), (300, 200))) for n in (False, True))
    )
    assert shows(plain, 7, 22) and 0.5 < plain["confidence"] < numbered["confidence"]


def test_pictures_without_a_clock_get_no_time_from_any_model(model):
    names = [room("room.jpg")]
    for index, size in enumerate([(1, 1), (3, 900), (640, 480)]):
        Image.new("RGB", size, "grey").save(name := f"{index}.png")
        names.append(name)
    for options in ((), ("--model", model), ("--all",)):
        assert [(r["time"], r["box"]) for r in as_json("read", *names, *options)] == [("NO CLOCK", None)] * 4


def test_all_lists_each_clock_once_with_the_most_prominent_first():
    clocks = {(420, 250): (2, 40, 220), (120, 130): (9, 5, 120), (130, 370): (11, 17, 70)}
    many = room("many.jpg", *((dial(*clock), place) for place, clock in clocks.items()))
    readings = as_json("read", many, room("none.jpg"), "--all", "--draw", "marked")
    assert [r["file"] for r in readings] == ["many.jpg"] * 3 + ["none.jpg"]
    for reading, (place, (hour, minute, _)) in zip(readings, clocks.items(), strict=False):
        assert shows(reading, hour, minute) and math.dist(centre_of(reading), place) < 10
    assert len(list(Path("marked").iterdir())) == 2
    assert as_json("read", many)[0]["box"] == readings[0]["box"]
    assert len(list(csv.DictReader(io.StringIO(run("read", many, "--all", "--csv").stdout)))) == 3
    refused("read", many, "--all", "--view", "whole", saying="--all")


@pytest.mark.parametrize("flipped", [False, True])
def test_the_drawing_shows_the_hands_and_the_twelve(flipped):
    clock = dial(3, 40, 300).rotate(90)  # the twelve is now on the left
    clock = clock.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if flipped else clock
    name = room("a.png", (clock, (320, 240)))
    after = np.asarray(Image.open(as_json("read", name, "--draw", "marked")[0]["drawing"]), int)
    on_clock = np.hypot(*(np.indices((480, 640)) - [[[240]], [[320]]])) < 148
    for colour, degrees in (((0, 170, 60), -90), ((230, 30, 30), 110 - 90), ((20, 90, 255), 240 - 90)):
        y, x = np.nonzero(on_clock & (np.abs(after - colour).sum(2) < 60))
        found = math.degrees(math.atan2(x.mean() - 320, 240 - y.mean()))
        assert abs(math.remainder(found - (-degrees if flipped else degrees), 360)) < 8


@pytest.fixture
def scenes():
    Path("scenes").mkdir()
    times = [(1 + index, 7 * index % 60) for index in range(12)]
    rows = [f"{h}.jpg,{h}:{m:02}\n" for h, m in times]
    for hour, minute in times:
        room(f"scenes/{hour}.jpg", (dial(hour, minute, 90), (60 + 40 * hour, 400 - 25 * hour)))
    room("scenes/none.jpg")
    Path("scenes/labels.csv").write_text("file,time\nnone.jpg,NO CLOCK\n" + "".join(rows))
    return "scenes"


def test_eval_and_audit_find_the_clock_in_photos_without_boxes(scenes, model):
    card = as_json("eval", "--model", SHIPPED, "--data", scenes)
    assert (card["view"], card["not_located"], card["full_acc"]) == ("auto", 1, 1)
    assert "1 in which no clock was found" in run("eval", "--model", SHIPPED, "--data", scenes).stdout
    own = ("eval", "--model", model, "--data", scenes)
    assert as_json(*own)["full_acc"] > 0.3 + as_json(*own, "--view", "box")["full_acc"]
    labels = Path(scenes, "labels.csv")
    labels.write_text(labels.read_text().replace("3:14", "9:14"))
    assert "3.jpg" in str(as_json("audit", scenes, "--model", SHIPPED))
    assert "3.jpg" not in str(as_json("audit", scenes, "--model", SHIPPED, "--view", "box"))


def test_auto_keeps_the_boxes_that_the_data_has():
    Path("data").mkdir()
    for name in ("a.jpg", "b.jpg"):
        room(
            f"data/{name}",
            (dial(2, 40, 220), (420, 250)),
            (dial(9, 5, 100), (120, 135 + (name == "b.jpg"))),
        )
    Path("data/labels.csv").write_text("file,time,x,y,w,h\na.jpg,9:05,70,85,100,100\nb.jpg,2:40,,,,\n")
    command = ("eval", "--model", SHIPPED, "--data", "data")
    assert as_json(*command)["full_acc"] == 1
    assert as_json(*command, "--view", "locate", "--detector", "shipped:detector")["full_acc"] == 0.5


def test_the_shipped_reader_is_fine_tuned_and_studied_by_name(scenes):
    run("train", "--init", SHIPPED, "--data", scenes, "--samples", 128, "--batch", 16, "--out", "mine")
    assert config("mine")["settings"]["view"] == "auto"
    assert as_json("eval", "--model", "mine", "--data", scenes, "--split", "train")["full_acc"] > 0.8
    run(
        "train",
        "--init",
        SHIPPED,
        "--data",
        "render:wilder",
        "--objective",
        "dpo",
        "--samples",
        32,
        "--batch",
        16,
        "--out",
        "dpo",
    )
    assert_dpo_starts_at_ln_2("dpo", "fp32")
    Path("s.toml").write_text(
        'name = "s"\n[[source]]\nname = "shipped"\ndata = "render:wilder"\nscales = [64]\n'
        f'init = "{SHIPPED}"\nskip_sft = true\n[[test]]\nname = "scenes"\ndata = "scenes"\n'
    )
    run("study", "s.toml", "--out", "out")
    assert [float(row["full_acc"]) for row in read_csv("out/results.csv")] == [1]


def test_a_reader_and_a_detector_are_not_mistaken_for_each_other(model):
    name = room("a.jpg")
    refused("read", name, "--model", "shipped:detector", saying="--detector")
    refused("read", name, "--detector", model, saying="is a reader")
    refused("eval", "--model", SHIPPED, "--data", "render:wild", "--detector", "other", saying="no effect")
    refused("read", name, "--model", "shipped:other", saying=SHIPPED)
    refused("train", "--model", SHIPPED, "--data", "render:wild", "--out", "m", saying="--init")


def test_a_detector_is_not_trained_in_ways_that_teach_it_nothing(photos):
    train = ("train", "--out", "d", "--samples", 16, "--data")
    refused(*train, photos, "--model", "detector", saying="only from rendered")
    refused(*train, "render:wild", "--model", "detector", "--checks", 2, saying="sft alone")
    refused(*train, "render:wild", "--init", "shipped:detector", "--objective", "dpo", saying="sft alone")


@pytest.mark.parametrize("preset", ["synclock", "wild"])
def test_generated_close_ups_are_new_to_the_reader_and_are_found_without_their_boxes(preset):
    run("generate", "--preset", preset, "--count", 40, "--out", "set")
    boxed = as_json("eval", "--model", SHIPPED, "--data", "set")
    assert boxed["left_out"] == 0 and boxed["full_acc"] > 0.7
    run("export", "set", "--format", "imagefolder", "--out", "pictures")
    assert sum(reading["time"] == "NO CLOCK" for reading in as_json("read", "pictures")) <= 2


def test_a_detector_of_ones_own_learns_to_find_clocks():
    Path("p.toml").write_text(
        'base = "wild"\n[scene]\nchance = 1\nothers = 0\n[surroundings]\nclutter = 0.2\n'
    )
    run(
        "train",
        "--model",
        "detector",
        "--data",
        "render:p.toml",
        "--samples",
        "6k",
        "--batch",
        16,
        "--out",
        "own",
    )
    (reading,) = as_json("read", room("a.jpg", (dial(4, 47, 120), (200, 300))), "--detector", "own")
    assert shows(reading, 4, 47)


def test_the_weights_are_small_rendered_only_and_made_by_the_documented_command():
    folder = ROOT / "weights"
    assert sum(path.stat().st_size for path in folder.rglob("*")) <= 8e6
    script = (ROOT / "tools/weights.sh").read_text().replace("\\\n", " ")
    commands = [line.split()[1:] for line in script.splitlines() if " train " in line]
    for name, command in zip(("reader", "detector"), commands, strict=True):
        assert config(folder / name)["data"]["name"].startswith("render:")
        # A finished run is accepted only by a command with its very settings and data.
        shutil.copytree(folder / name, name)
        run(*(word.replace(f'"$1/{name}"', name) for word in command))


def test_real_scenes(real_clocks):
    shared = real_clocks.parent
    results = real_photos.measure(PROGRAM, SHIPPED, shared / "real-clocks-validation")
    for name, least in {
        "box": 0.88,
        "scene": 0.88,
        "turned 45": 0.7,
        "turned 180": 0.7,
        "flipped": 0.7,
    }.items():
        assert np.mean([right for right, _ in results[name]]) >= least, name
    assert np.mean([right for answers in results.values() for right, sure in answers if sure >= 0.9]) >= 0.95
    assert np.mean([r["time"] == "NO CLOCK" for r in as_json("read", shared / "unlabelled/no-clock")]) >= 0.95
