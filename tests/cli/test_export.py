import json
from pathlib import Path

import datasets
import numpy as np
import pytest
import webdataset
import yaml
from PIL import Image, ImageFilter, ImageOps
from program import FIXTURES, as_json, digest, labels, read_lines, refused, run, write_lines

TICKTOCK = FIXTURES / "label-forms/ticktockvqa-parquet"


def times(*data):
    return [time for _, _, time in labels(*data)]


def test_datasets_loads_an_imagefolder_with_its_splits_and_licences():
    assert (
        "2 images that may not be redistributed"
        in run("export", TICKTOCK, "--format", "imagefolder", "--out", "some").stdout
    )
    assert len(labels("some")) == 2
    run("export", TICKTOCK, "--format", "imagefolder", "--out", "all", "--include-restricted")
    loaded = datasets.load_dataset("imagefolder", data_dir="all")
    assert {name: list(part["time"]) for name, part in loaded.items()} == {
        "train": ["12:41", "03:05"],
        "test": ["12:26", "09:04"],
    }
    assert loaded["test"][0]["license"] == "CC BY 4.0" and loaded["test"][0]["image"].mode == "RGB"
    assert sorted(path.stem for path in Path("all").glob("*/*/*")) == [f"photo_{i:09}" for i in range(4)]


def test_an_export_reads_back_as_the_same_data():
    run("export", "render:synclock", "--count", 30, "--format", "imagefolder", "--out", "out")
    assert digest("out") == digest("render:synclock", "--count", 30)
    refused(
        "export",
        "render:synclock",
        "--count",
        31,
        "--format",
        "imagefolder",
        "--out",
        "out",
        saying="count is 30",
    )
    Path("out/manifest.jsonl").unlink()
    refused("inspect", "out", saying="unfinished")


def test_changed_splits_never_mix_with_an_earlier_export(photos):
    (photos / "labels.csv").write_text("file,time,split\n0.jpg,1:00,train\n1.jpg,2:00,test\n")
    run("export", photos, "--format", "imagefolder", "--out", "out")
    (photos / "labels.csv").write_text("file,time,split\n0.jpg,1:00,test\n1.jpg,2:00,train\n")
    refused("export", photos, "--format", "imagefolder", "--out", "out", saying="other settings")


def test_webdataset_reads_the_tars():
    data = FIXTURES / "label-forms/time-in-name"
    run("export", data, "--format", "webdataset", "--out", "out")
    samples = list(webdataset.WebDataset("out/train/train-000000.tar", shardshuffle=False).decode("pil"))
    assert [sample["json"]["time"] for sample in samples] == times(data)
    assert [sample["__key__"] for sample in samples] == [f"photo_{i:09}" for i in range(3)]
    assert all(sample["jpg"].mode == "RGB" for sample in samples)


def test_llava_records(photos):
    run("export", photos, "--format", "llava", "--out", "sft", "--prompt", 'Time? "now"')
    records = json.loads(Path("sft/train.json").read_text())
    assert [r["conversations"][1]["value"] for r in records] == times(photos)
    assert records[0]["conversations"][0] == {"from": "human", "value": '<image>\nTime? "now"'}
    assert (Path("sft") / records[7]["image"]).read_bytes() == (photos / "7.jpg").read_bytes()

    run("pairs", "--data", photos, "--negatives", "hour-off", "--count", 5, "--out", "pairs.jsonl")
    run("export", photos, "--format", "llava", "--pairs", "pairs.jsonl", "--out", "dpo")
    assert [r["rejected"] for r in json.loads(Path("dpo/train.json").read_text())] == [
        p["rejected"] for p in read_lines("pairs.jsonl")
    ]
    refused(
        "export", TICKTOCK, "--format", "llava", "--pairs", "pairs.jsonl", "--out", "x", saying="has no image"
    )


def test_the_round_trip_through_llama_factory(photos):
    folder = 'a: "b" #c'
    run("export", photos, "--format", "llamafactory", "--out", folder)
    records = read_lines(f"{folder}/train.jsonl")
    assert all(json.dumps(r).count("<image>") == len(r["images"]) == 1 for r in records)
    assert (
        json.loads(Path(folder, "dataset_info.json").read_text())["clocks_train"]["file_name"]
        == "train.jsonl"
    )
    sft = yaml.safe_load(Path(folder, "sft.yaml").read_text())
    assert (sft["lora_rank"], sft["freeze_vision_tower"], sft["dataset_dir"]) == (
        64,
        False,
        str(Path(folder).resolve()),
    )
    assert (
        yaml.safe_load(Path(folder, "predict_train.yaml").read_text())["adapter_name_or_path"]
        == sft["output_dir"]
    )

    truth = times(photos)
    answers = ["NO CLOCK" if i % 2 else time for i, time in enumerate(truth)]
    by_position = [
        {"prompt": "?", "predict": a, "label": t + "\n"} for a, t in zip(answers, truth, strict=True)
    ]
    by_name = [{"file": r["images"][0], "prediction": a} for r, a in zip(records, answers, strict=True)]
    by_id = [{"file": f"{i}.jpg", "prediction": a} for i, a in enumerate(answers)]
    command = (
        "pairs",
        "--data",
        photos,
        "--negatives",
        "swap",
        "--predictions",
        "p.jsonl",
        "--manifest",
        folder,
        "--out",
        "pairs.jsonl",
    )
    results = []
    for rows in (by_position, by_name[::-1], by_id):
        write_lines("p.jsonl", rows)
        run(*command)
        results.append(read_lines("pairs.jsonl"))
        assert as_json("score", "p.jsonl", "--data", photos, "--manifest", folder)["full_acc"] == 0.5
    assert results[0] == results[1] == results[2]
    assert [p["id"] for p in results[0] if p["own_error"]] == [f"{i}.jpg" for i in range(1, 60, 2)]

    run("export", photos, "--format", "llamafactory", "--pairs", "pairs.jsonl", "--out", "dpo")
    dpo = yaml.safe_load(Path("dpo/dpo.yaml").read_text())
    assert (dpo["pref_beta"], dpo["learning_rate"], dpo["ref_model_adapters"]) == (
        0.3,
        2e-6,
        sft["output_dir"],
    )
    assert json.loads(Path("dpo/dataset_info.json").read_text())["clocks_train"]["ranking"]

    write_lines("p.jsonl", by_position[1:])
    refused(*command, saying="59 answers")
    write_lines("p.jsonl", by_position[::-1])
    refused(*command, saying="p.jsonl:1: the label is")


@pytest.fixture
def control(easy_preset):
    run("generate", "--preset", easy_preset, "--count", 40, "--out", "set")
    run("export", "set", "--format", "control", "--out", "control")
    return read_lines("control/train.jsonl")


def test_control_images_show_the_hands(control):
    for row in control[:10]:
        picture, edges, mask = (
            Image.open(f"control/{row[key]}").convert("L") for key in ("image", "conditioning_image", "mask")
        )
        hands = np.asarray(mask) > 0
        assert 0.005 < hands.mean() < 0.08 and np.median(np.asarray(picture)[hands]) < np.median(picture)
        outline = np.asarray(mask.filter(ImageFilter.FIND_EDGES)) > 0
        assert (np.asarray(edges.filter(ImageFilter.MaxFilter(5)))[outline] > 0).mean() > 0.9
        assert "clock" in row["text"] and ":" not in row["text"]


def test_restyled_pictures_get_their_labels_and_moved_hands_are_flagged(control):
    Path("back").mkdir()
    for index, row in enumerate(control):
        picture = ImageOps.invert(Image.open(f"control/{row['image']}")).resize((512, 512))
        (picture.rotate(70) if index < 10 else picture).save(f"back/{row['id']}_v1.png")
    for source in ("set", "control"):
        run("import", source, "--restyled", "back", "--out", "restyled")
    rows = labels("restyled")
    assert [time for _, _, time in rows] == times("set")
    splits = [split for _, split, _ in rows]
    assert splits[:10] == ["flagged"] * 10 and splits[10:].count("train") >= 28

    Path("back/clock_000000040.png").write_bytes(Path(f"back/{control[0]['id']}_v1.png").read_bytes())
    refused("import", "set", "--restyled", "back", "--out", "other", saying="clock_000000040.png")
