"""An option that is given has its effect, or is refused."""

from pathlib import Path

import pytest
from PIL import Image
from program import as_json, config, read_lines, refused, run

TRAIN = ("train", "--data", "photos", "--out", "m")
FURTHER = (*TRAIN, "--init", "MODEL")
EVAL = ("eval", "--model", "MODEL", "--data")
PAIRS = ("pairs", "--data", "photos", "--out", "pairs.jsonl", "--negatives", "pure-swap")


@pytest.mark.parametrize(
    "command",
    [
        ("inspect", "photos", "--seed", 1),
        ("inspect", "photos", "--size", 448),
        ("inspect", "photos", "--times", "photos"),
        ("inspect", "photos", "--split-seed", 1),
        ("inspect", "render:wild", "--group", "face"),
        ("inspect", "render:wild", "--images", "photos"),
        ("inspect", "render:wild", "--columns", "time=shown"),
        ("inspect", "render:wild", "--name-pattern", "{hour}_{minute}"),
        ("inspect", "render:wild", "--split", "test", "--split-seed", 1),
        ("preview", "photos", "--out", "sheet.png", "--group", "video"),
        ("audit", "photos", "--device", "cpu"),
        ("audit", "photos", "photos", "--seed", 1),
        ("import", "photos", "--out", "packed", "--restyled", "photos", "--count", 3),
        (*EVAL, "render:wild", "--detector", "other"),
        (*EVAL, "photos", "--split-seed", 1),
        ("read", "--model", "MODEL", "photos/0.jpg", "--view", "whole", "--detector", "other"),
        (*PAIRS, "--model", "MODEL"),
        (*PAIRS, "--manifest", "export"),
        (*PAIRS, "--wrong-beyond", 9),
        (*PAIRS, "--seed", 1),
        (*TRAIN, "--vision-rate", 0.1),
        (*TRAIN, "--projector-rate", 0.1),
        (*TRAIN, "--lora-rank", 8),
        (*TRAIN, "--detector", "other"),
        (*TRAIN, "--beta", 1),
        (*TRAIN, "--weight", 2),
        ("inspect", "photos", "--name-pattern", "{hour}_{minute}", "--columns", "file=x"),
        (*TRAIN, "--backgrounds", "photos"),
        (*FURTHER, "--objective", "further-sft", "--beta", 1),
        (*FURTHER, "--objective", "dpo", "--negatives", "random", "--wrong-beyond", 9),
        ("study", "smoke", "--out", "out", "--slurm", "--device", "cpu"),
        ("demo", "--group", "video"),
        ("study", "smoke", "--out", "out", "--set", "real=photos"),
    ],
    ids=lambda command: f"{command[0]} {command[-2]}",
)
def test_an_option_without_effect_is_refused(command, model, photos):
    refused(*(model if word == "MODEL" else word for word in command), saying=[command[-2], "no effect"])


def test_an_option_may_apply_to_one_source_of_several(photos):
    run(*TRAIN, "--data", "render:wild", "--group", "video", "--size", 96, "--split-seed", 1, "--samples", 8)
    assert config("m")["data"]["validation"] == 6


def test_a_model_beside_init_must_be_the_parents(model, photos):
    refused(*TRAIN, "--init", model, "--model", "plain", saying='--model is "plain", but --init continues')
    run(*TRAIN, "--init", model, "--model", "tiny", "--samples", 8)
    assert config("m")["settings"]["reader"]["name"] == "tiny"


def test_a_study_refuses_settings_that_no_cell_uses(photos):
    Path("s.toml").write_text(
        'lora_rank = 4\n[[source]]\nname = "a"\ndata = "photos"\n[[test]]\ndata = "photos"\n'
    )
    study = ("study", "s.toml", "--out", "out", "--dry-run")
    assert "s.toml:1: lora_rank has no effect" in run(*study).stderr
    refused(*study, "--set", "vary.dpo.beta=[0.1, 1]", saying="dpo.beta has no effect")
    refused(*study, "--set", "sft.vision_rate=1", saying="sft.vision_rate has no effect")
    second = 'source.1={ name = "b", data = "photos", after = "a", model = "plain" }'
    refused(*study, "--set", second, saying="Give both the same model")
    refused(*study, "--set", 'source.1={ mix = ["a"], name = "b", group = "video" }', saying="to its parts")


@pytest.mark.parametrize(
    "command",
    [("inspect",), ("export", "--out", "x"), ("audit",), (*EVAL,), ("train", "--out", "m", "--data")],
)
def test_a_group_that_is_no_column_is_an_error(command, model, photos):
    words = (model if word == "MODEL" else word for word in command)
    refused(*words, photos, "--group", "nosuch", saying=['--group is "nosuch"', "Use video"])


def test_a_table_of_weights_replaces_that_of_the_base():
    Path("roman.toml").write_text('base = "wild"\n[dial]\nnumerals = { roman = 1 }\n[case]\nkinds.watch = 2')
    tags = as_json("inspect", "render:roman.toml", "--count", 200)["tags"]
    assert (tags["numerals"], tags["clock_type"]) == ({"roman": 200}, {"Wristwatches": 200})


@pytest.mark.parametrize(
    ("preset", "option", "size"),
    [("wild", (), 224), ("wild-scenes", (), 448), ("wild-scenes", ("--size", 96), 96), ("mine.toml", (), 80)],
)
def test_rendered_images_have_the_presets_size_or_the_given_one(preset, option, size):
    Path("mine.toml").write_text("size = 80")
    run("export", f"render:{preset}", "--count", 2, "--out", "export", *option)
    assert Image.open(Path("export") / read_lines("export/manifest.jsonl")[0]["file"]).size == (size, size)
    run("generate", "--preset", preset, "--count", 2, "--out", "stored", *option)
    assert as_json("inspect", "stored")["digest"] == as_json("inspect", "export")["digest"]


def test_a_study_gives_rendered_data_a_size():
    Path("s.toml").write_text(
        'sft = { samples = 8, checks = 0 }\n[[source]]\ndata = "render:wild"\nsize = 96\nscales = 8\n'
        'store = true\n[[test]]\ndata = "render:wild"\ncount = 4'
    )
    run("study", "s.toml", "--out", "out")
    assert as_json("inspect", next(Path("out/data").iterdir()))["settings"]["size"] == 96
