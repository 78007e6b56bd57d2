import json
from pathlib import Path

import numpy as np
import pytest
from program import FIXTURES, as_json, read_csv, refused, run, write_lines
from scipy import stats

SCORING = FIXTURES / "scoring"
TRUTH = ("--data", SCORING / "truth.csv")


def test_the_expected_metrics_from_csv_and_json_lines_with_no_images():
    expected = json.loads((SCORING / "expected.json").read_text())
    write_lines("answers.jsonl", read_csv(SCORING / "predictions.csv"))
    for answers in (SCORING / "predictions.csv", "answers.jsonl"):
        scores = as_json("score", answers, *TRUTH)
        assert {key: scores[key] for key in expected} == pytest.approx(expected)
    assert scores["full_acc_interval"] == pytest.approx(
        list(stats.binomtest(82, 200).proportion_ci(method="wilson"))
    )
    assert sum(scores["errors"].values()) == 200 - 82
    assert scores["errors"]["hand_swap"] == 105 - 82


def test_missing_answers_are_wrong_and_odd_names_are_errors():
    Path("a.csv").write_text("file,prediction\n/some/where/0.jpg,2:59\n")
    scores = as_json("score", "a.csv", *TRUTH)
    assert (scores["n"], scores["missing"], scores["full_acc"]) == (200, 199, 1 / 200)
    Path("a.csv").write_text("file,prediction\n0.jpg,2:59\nx.jpg,1:00\n0.jpg,3:00\n")
    refused(
        "score", "a.csv", *TRUTH, saying=['a.csv:3: "x.jpg" is not an image', 'a.csv:4: "0.jpg" is already']
    )


def test_a_column_of_truths_is_not_taken_for_predictions():
    Path("a.csv").write_text("file,answer,model_says\n0.jpg,2:59,7:00\n")
    refused("score", "a.csv", *TRUTH, saying="--columns prediction=NAME")
    assert as_json("score", "a.csv", *TRUTH, "--columns", "prediction=model_says")["full_acc"] == 0


def test_breakdowns_and_am_pm():
    data = ("--data", FIXTURES / "label-forms/ticktockvqa-parquet")
    write_lines(
        "a.jsonl",
        [
            {"file": "b1.jpg", "prediction": "12:26 AM"},
            {"file": 'Amélie, "Part 2" 9.04 p.m.png', "prediction": "22:04"},
        ],
    )
    scores = as_json("score", "a.jsonl", *data, "--by", "clock_type")
    assert (scores["ampm_n"], scores["ampm_acc"], scores["errors"]["hour_off"]) == (2, 0.5, 1)
    assert {k: v["full_acc"] for k, v in scores["by"]["values"].items()} == {
        "Alarm/Desk clocks": 0,
        "Wristwatches": 1,
    }
    refused("score", "a.jsonl", *data, "--by", "colour", saying="clock_type")


def test_two_files_give_a_paired_difference():
    truth = read_csv(SCORING / "truth.csv")
    right = np.random.default_rng(0).random((2, 200)) < [[0.7], [0.5]]
    for name, row in zip("ab", right, strict=True):
        answers = [
            f"{t['hour']}:{int(t['minute']):02}" if good else "" for t, good in zip(truth, row, strict=True)
        ]
        write_lines(
            f"{name}.jsonl",
            [{"file": t["file"], "prediction": a} for t, a in zip(truth, answers, strict=True)],
        )
    difference = as_json("score", "a.jsonl", "b.jsonl", *TRUTH)["difference"]
    assert difference["full_acc"] == pytest.approx(right[0].mean() - right[1].mean())
    assert difference["full_acc_interval"] == pytest.approx(
        list(stats.ttest_rel(*right * 1.0).confidence_interval()), abs=0.002
    )
    assert "First minus second" in run("score", "a.jsonl", "b.jsonl", *TRUTH).stdout
