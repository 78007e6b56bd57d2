import json
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import h5py
import pytest
from PIL import Image
from program import as_json, contents, labels, refused, run

NAME = "<script>alert(1)</script> #d & co"
STUDY = f"""
name = "{NAME}"
seeds = [0, 1]
objectives = ["sft", "dpo:random", "dpo:swap"]
sft.samples = 128
dpo.samples = 64

[[source]]
name = "{NAME}"
data = "render:synclock"
scales = [16, 128]

[[source]]
data = "photos"

[[test]]
name = "{NAME}"
data = "render:synclock"
count = 40

[[test]]
data = "photos"
"""


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.text += data


def test_a_study_from_file_to_report(photos):
    Path("study.toml").write_text(STUDY)
    assert run("study", "study.toml", "--out", "out", "--dry-run").stdout.count("to run") == 24
    assert not Path("out").exists()
    printed = run("study", "study.toml", "--out", "out").stdout
    assert "further-sft" in printed and printed.endswith("out/report.html\n")

    with h5py.File("out/results.h5") as results:
        assert "libtorch" in json.loads(results.attrs["versions"])
        assert sorted(set(results["cells/scale"])) == [16, 48, 128]
        assert list(results["tests/1/id"].asstr()) == [row[0] for row in labels(photos, "--split", "test")]
        test = results["tests/0"]
        assert test["answer"].shape == (24, 40)
        apart = abs(test["answer"][:] - test["truth"][:])
        assert test["metrics/mae_total"][:] == pytest.approx((360 - abs(360 - apart)).mean(1))
        cells = [json.loads(text) for text in results["cells/settings"].asstr()]
        mae = test["metrics/mae_total"][3]
    assert (
        as_json("eval", "--model", f"out/{cells[3]['folder']}", "--data", "render:synclock", "--count", 40)[
            "mae_total"
        ]
        == mae
    )
    assert len({cell["settings"]["parent"] for cell in cells[1:4]}) == 1
    assert len({cell["pairs"]["kept"] for cell in cells[1:4]}) == 1

    text = Path("out/report.html").read_text()
    page = Page(text)
    assert NAME in page.text and "script" not in page.tags and not {"src", "href"} & page.attributes
    assert text.count("<td ") == text.count("</td>") == 2 * (12 * 8 + 6 * 7)
    plots = re.findall("<svg.*?</svg>", text, re.DOTALL)
    assert len(plots) == 2 and NAME in "".join(ElementTree.fromstring(plots[0]).itertext())
    assert run("report", "out").stdout == printed

    # Nothing is done twice, and changed data meets no old result.
    runs = contents("out/runs")
    assert run("study", "study.toml", "--out", "out").stdout == printed and contents("out/runs") == runs
    name = labels(photos, "--split", "train")[0][0]
    Image.open(photos / name).rotate(5).save(photos / name)
    assert run("study", "study.toml", "--out", "out", "--dry-run").stdout.count("to run") == 8


def test_training_photos_that_repeat_test_photos_are_left_out(photos):
    Path("other").mkdir()
    for name, _, time in labels(photos, "--split", "train")[:3]:
        Image.open(photos / name).resize((150, 150)).save(
            f"other/{name[:-4]} at {time.replace(':', 'h')}.png"
        )
    Path("s.toml").write_text('[[source]]\ndata = "photos"\n[[test]]\ndata = "other"\n')
    done = run("study", "s.toml", "--out", "out", "--dry-run")
    assert "Left out 3 training photos" in done.stderr and " 45 " in done.stdout


def test_all_faults_of_a_study_are_listed_with_their_lines():
    Path("s.toml").write_text(
        'objectives = ["dpo"]\nsede = 1\n[sft]\nrate = "fast"\n[[source]]\ndata = "gone"\n'
    )
    parts = [
        "s.toml:1: objectives is",
        "dpo:swap",
        's.toml:2: unknown key "sede"',
        's.toml:4: sft.rate is "fast"',
    ]
    refused("study", "s.toml", "--out", "out", saying=[*parts, 's.toml:6: the data "gone"', "no [[test]]"])


def test_the_demo_takes_real_photos(real_clocks):
    plan = run("demo", "--real", real_clocks, "--dry-run").stdout
    assert len(re.findall("^synclock", plan, re.MULTILINE)) == 16
    assert len(re.findall("^real", plan, re.MULTILINE)) == 8
