"""Study files, and running them."""

import json
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import h5py
import pytest
from PIL import Image
from program import (
    FIXTURES,
    as_json,
    cells_of,
    contents,
    labels,
    plan,
    read_csv,
    refused,
    run,
    start,
    wait_until,
)

STUDY = """
seeds = [0, 1]
objectives = ["sft", "dpo:random", "dpo:swap"]
sft = { samples = 128, checks = 0 }
dpo = { samples = 32, checks = 0 }

[[source]]
data = "photos"
scales = [16, 40]

[[test]]
data = "render:synclock"
count = 40

[[test]]
data = "photos"
"""
SMALL = 'sft = { samples = 64, checks = 0 }\n[[source]]\ndata = "photos"\n[[test]]\ndata = "photos"\n'


@pytest.mark.usefixtures("on_cpu")
def test_a_study_does_only_what_is_new(photos):
    Path("study.toml").write_text(STUDY)
    assert plan("study.toml").count("to run") == 20 and not Path("out").exists()
    printed = run("study", "study.toml", "--out", "out").stdout
    assert "further-sft" in printed and printed.endswith("out/report.html\n")

    with h5py.File("out/results.h5") as results:
        assert "libtorch" in json.loads(results.attrs["versions"])
        assert sorted(set(results["cells/scale"])) == [16, 40]
        assert list(results["tests/1/id"].asstr()) == [row[0] for row in labels(photos, "--split", "test")]
        test = results["tests/0"]
        assert test["answer"].shape == (16, 40)
        apart = abs(test["answer"][:] - test["truth"][:])
        assert test["metrics/mae_total"][:] == pytest.approx((360 - abs(360 - apart)).mean(1))
        mae = test["metrics/mae_total"][3]
    cells = cells_of("out")
    scores = as_json(
        "eval", "--model", f"out/{cells[3]['folder']}", "--data", "render:synclock", "--count", 40
    )
    assert scores["mae_total"] == mae == float(read_csv("out/results.csv")[3]["mae_total"])
    assert len({cell["settings"]["parent"] for cell in cells[1:4]}) == 1
    assert len({cell["pairs"]["kept"] for cell in cells[1:4]}) == 1
    seen = [
        set(json.loads(Path(f"out/{cells[i]['folder']}/seen.json").read_text())["photos"]) for i in (0, 4, 8)
    ]
    assert seen[0] < seen[2] and seen[0] != seen[1]
    assert run("report", "out").stdout == printed

    runs = contents("out/runs")
    assert run("study", "study.toml", "--out", "out").stdout == printed and contents("out/runs") == runs
    assert plan("study.toml", "--set", "seeds=[0, 1, 2]").count("to run") == 10
    assert plan("study.toml", "--set", "dpo.rate=1e-4").count("to run") == 12
    assert (
        plan("study.toml", "--set", "vary.dpo.rate=[1e-5, 1e-4]", "--set", "source.0.name=new").count(
            "to run"
        )
        == 12
    )
    assert plan("study.toml", "--set", "test.0.count=30").count("to test") == 16
    name = labels(photos, "--split", "validation")[0][0]
    Image.open(photos / name).rotate(5).save(photos / name)
    assert plan("study.toml").count("to run") == 20


@pytest.mark.usefixtures("on_cpu")
def test_the_smoke_study_is_the_same_side_by_side_and_after_a_kill():
    command = (
        "study",
        "smoke",
        "--threads",
        1,
        "--set",
        "test.0.count=20",
        "--set",
        "sft.checks=0",
        "--set",
        "dpo.checks=0",
    )
    run(*command, "--out", "jobs", "--jobs", 2)
    study = start(*command, "--out", "killed")
    wait_until(
        lambda: any(log.read_text().count("\n") > 4 for log in Path("killed").glob("runs/*/log.csv")), study
    )
    study.send_signal(signal.SIGTERM)
    assert study.wait() == 1
    study = start(*command, "--out", "killed")
    wait_until(lambda: list(Path("killed").glob("runs/*dpo*")), study)
    study.kill()
    assert "Resuming" in study.communicate()[1]
    run(*command, "--out", "killed")
    assert len(cells_of("jobs")) == 10
    assert Path("jobs/results.csv").read_text() == Path("killed/results.csv").read_text()
    mixed = cells_of("jobs")[-1]
    assert mixed["settings"]["parent"] and mixed["data"]["seen"] == 512


def test_a_failed_cell_is_a_hole_and_the_others_go_on(photos):
    Path("s.toml").write_text(
        'objectives = ["sft", "dpo:random"]\ndpo = { samples = 8, checks = 0 }\n'
        "vary.sft.rate = [1e30, 1e-3]\n" + SMALL.replace("64", "256")
    )
    done = run("study", "s.toml", "--out", "out", status=1)
    assert "3 of 6 cells failed" in done.stdout and "no longer finite" in Path("out/report.html").read_text()
    with h5py.File("out/results.h5") as results:
        assert (
            set(results["cells/variant"].asstr()) == {"sft.rate=0.001"} and len(results["failures/seed"]) == 3
        )


@pytest.mark.usefixtures("on_cpu")
def test_each_cell_keeps_its_best_weights_on_validation_data(photos, easy_preset):
    # The training photos have wrong labels, so a model that could read them gets worse at each check.
    rows = [
        f"{row['file']},{row['time']},validation" if i < 30 else f"{row['file']},{i % 12 + 1}:{i},train"
        for i, row in enumerate(read_csv(photos / "labels.csv"))
    ]
    (photos / "labels.csv").write_text("\n".join(["file,time,split", *rows]))
    Path("s.toml").write_text(
        f"""[[source]]
        name = "easy"
        data = "render:{easy_preset}"
        scales = [3000]
        sft = {{ samples = 3000, batch = 32, augment = 0.2, checks = 0 }}
        [[source]]
        data = "photos"
        after = "easy"
        sft = {{ samples = 640, batch = 16, rate = 3e-3, warmup = 0.5 }}
        [[test]]
        data = "render:synclock"
        count = 4"""
    )
    run("study", "s.toml", "--out", "out")
    cell = cells_of("out")[1]
    checks = cell["validation"]["checks"]
    best = max(reversed(checks), key=lambda check: check["accuracy"])
    assert len(checks) == 8 and best["accuracy"] > checks[-1]["accuracy"]
    scores = as_json("eval", "--model", f"out/{cell['folder']}", "--data", photos, "--split", "validation")
    assert (cell["validation"]["kept_step"], scores["full_acc"]) == (best["step"], best["accuracy"])


@pytest.mark.usefixtures("on_cpu")
def test_workers_take_the_splits_from_the_plan_unless_the_photos_have_changed(photos):
    Path("some").mkdir()
    for name, _, time in labels(photos, "--split", "train")[:3]:
        shutil.copy(photos / name, f"some/{time.replace(':', '_')}.jpg")
    Path("s.toml").write_text(SMALL + '[[test]]\ndata = "some"\n')
    run("study", "s.toml", "--out", "local", "--threads", 1)
    searched = "Left out 3 training photos"
    assert run("study", "s.toml", "--out", "out", "--threads", 2, "--jobs", 2).stderr.count(searched) == 1
    assert Path("out/results.csv").read_text() == Path("local/results.csv").read_text()

    stage = Path(cells_of("out")[0]["folder"])
    shutil.rmtree("out" / stage)
    assert searched not in run("study", "s.toml", "--out", "out", "--stage", stage.name).stderr
    assert ("out" / stage / "config.json").exists()

    table = (photos / "labels.csv").read_text()
    (photos / "labels.csv").write_text(table.replace("video", "group", 1))
    refused("study", "s.toml", "--out", "out", "--stage", stage.name, saying="has no stage")
    assert "1 of 1 cells have not run" in run("study", "s.toml", "--out", "out", "--collect", status=1).stdout
    (photos / "labels.csv").write_text(table)
    name = labels(photos, "--split", "validation")[0][0]
    Image.open(photos / name).rotate(5).save(photos / name)
    refused("study", "s.toml", "--out", "out", "--stage", stage.name, saying="has no stage")


def test_budgets_and_exclusions(photos):
    Path("s.toml").write_text(
        'epochs = 3\nscales = [10, 40]\nvary.model = ["tiny", "plain"]\n'
        'exclude = [{ model = "plain", scale = 40 }]\n' + SMALL.partition("\n")[2]
    )
    assert re.findall(r"model_(\w+)-.* to run +(\d+) +(\d+)", plan("s.toml")) == [
        ("tiny", "10", "30"),
        ("tiny", "40", "120"),
        ("plain", "10", "30"),
    ]
    refused("study", "s.toml", "--out", "out", "--set", "scales=[49]", saying="has 48 training images")
    refused("study", "s.toml", "--out", "out", "--set", "epochs=0.5", saying="more than its budget")
    refused("study", "s.toml", "--out", "out", "--set", "sedes=1", saying='--set: unknown key "sedes"')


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
        'objectives = ["dpo"]\nsede = 1\n[sft]\nrate = "fast"\n'
        '[[source]]\ndata = "gone"\n[[source]]\nmix = ["other"]\n'
        '[vary]\nview = ["box", "near"]\n[[exclude]]\nmodel = "tiny"\n'
    )
    parts = [
        "s.toml:1: objectives is",
        "dpo:swap",
        's.toml:2: unknown key "sede"',
        's.toml:4: sft.rate is "fast"',
        's.toml:6: the data "gone"',
        's.toml:8: "other" is not',
        "s.toml:10: vary.view",
        "s.toml:12: model is not in [vary]",
        "no [[test]]",
    ]
    refused("study", "s.toml", "--out", "out", saying=parts)


@pytest.mark.parametrize(
    ("name", "cells"),
    [("best", 1), ("scale", 42), ("negatives", 110), ("realism", 24), ("paper", 21), ("vlm", 5)],
)
def test_the_shipped_studies_plan_without_a_download(name, cells, photos):
    assert f"\n{cells} cell" in plan(name, *(["--set", "real=photos"] if name != "paper" else []))


@pytest.mark.parametrize("name", ["best", "scale", "negatives", "realism"])
def test_without_photos_they_use_rendered_clocks_and_say_how_to_add_some(name):
    done = run("study", name, "--out", "out", "--dry-run")
    assert "Stages left" in done.stdout and "--set real=DATA" in done.stderr and "shared" not in done.stderr


def test_the_demo_takes_real_photos(real_clocks):
    stages = run("demo", "--real", real_clocks, "--dry-run").stdout
    assert "28 cells" in stages and len(re.findall("^real", stages, re.MULTILINE)) == 4


@pytest.mark.usefixtures("on_cpu")
def test_jobs_wait_for_each_other_where_the_file_system_has_no_locks(photos):
    Path("lustre.c").write_text(
        "#include <errno.h>\nint flock(int file, int how) { errno = ENOSYS; return -1; }"
    )
    subprocess.run(
        [Path(sys.base_prefix) / "bin/gcc", "-shared", "-fPIC", "lustre.c", "-o", "lustre.so"], check=True
    )
    Path("s.toml").write_text(
        'objectives = ["sft", "dpo:random"]\ndpo = { samples = 8, checks = 0 }\n'
        + SMALL.replace("64", "1024")
    )
    done = run(
        "study", "s.toml", "--out", "out", "--jobs", 2, env={"LD_PRELOAD": str(Path("lustre.so").resolve())}
    )
    assert len(cells_of("out")) == 3 and len(re.findall(r"^\[\d/4\]", done.stderr, re.MULTILINE)) == 4


def test_the_intervals_of_a_study_allow_for_groups(photos):
    Path("s.toml").write_text(
        SMALL.replace('data = "photos"', 'data = "render:synclock"\nscales = 8', 1) + 'group = "video"'
    )
    printed = run("study", "s.toml", "--out", "out").stdout
    scores = as_json(
        "eval",
        "--model",
        f"out/{cells_of('out')[0]['folder']}",
        "--data",
        photos,
        "--group",
        "video",
        "--view",
        "box",
    )
    assert "60 images in 20 groups" in printed
    assert "[{:.1f}, {:.1f}]".format(*(100 * end for end in scores["full_acc_interval"])) in printed
    assert run("report", "out").stdout == printed


@pytest.mark.parametrize("damage", ["settings", "cell", "type", "length", "cut"])
def test_damaged_results_are_named_with_their_remedy(damage):
    Path("out").mkdir()
    whole = (FIXTURES / "format-1/results.h5").read_bytes()
    Path("out/results.h5").write_bytes(whole)
    with h5py.File("out/results.h5", "r+") as results:
        if damage == "settings":
            results.attrs["settings"] = '{"name": '
        elif damage == "length":
            del results["tests/0/confidence"]
        else:
            results["cells/settings"][0] = "{" if damage == "cell" else "[]"
    if damage == "cut":
        Path("out/results.h5").write_bytes(whole[:3000])
    assert "json.exception" not in refused(
        "report", "out", saying=["results.h5 is damaged", "Repeat the `study`"]
    )


def test_an_override_applies_to_the_values_that_it_selects():
    Path("s.toml").write_text(
        'scales = [8]\nsft = { samples = 16, checks = 0 }\nvary.model = ["tiny", "plain"]\n'
        '[[override]]\nwhen.model = "plain"\nsft.samples = 24\n'
        '[[source]]\ndata = "render:synclock"\n[[test]]\ndata = "render:synclock"\n'
    )
    assert re.findall(r"(tiny|plain).* to run +8 +(\d+)", plan("s.toml")) == [("tiny", "16"), ("plain", "24")]
    dry_run = ("study", "s.toml", "--out", "out", "--dry-run", "--set")
    refused(*dry_run, "model=small", saying="replaces it in every cell")
    refused(*dry_run, "vary.model=plain", "--set", "sft.samples=32", saying="replaces it in every cell")
    refused(*dry_run, "override.0.when.model=Plain", saying="selects no value")
    assert "1 cell" in run(*dry_run, "vary.model=tiny").stdout
    refused(*dry_run, "override.0.when.sft.rate=1", saying="not in [vary]")
