"""Label files as people have them."""

import json
import os
import shutil
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from program import FIXTURES, as_json, digest, labels, read_csv, refused, run

FORMS = FIXTURES / "label-forms"
EXPECTED = read_csv(FORMS / "expected.csv")
TWO = [("0.jpg", "", "04:13"), ("1.jpg", "", "07:05")]


def expected(form):
    return sorted((row["image"], row["split"], row["time"]) for row in EXPECTED if row["form"] == form)


@pytest.mark.parametrize("form", sorted({row["form"] for row in EXPECTED}))
def test_each_layout_reads_and_imports(form):
    assert sorted(labels(FORMS / form)) == expected(form)
    run("import", FORMS / form, "--out", "packed")
    assert labels("packed") == labels(FORMS / form)
    direct, packed = (as_json("inspect", data, "--verify") for data in (FORMS / form, "packed"))
    assert [direct[key] for key in ("digest", "tags")] == [packed[key] for key in ("digest", "tags")]


def test_ticktockvqa_keeps_its_fields():
    tags = as_json("inspect", FORMS / "ticktockvqa-parquet")["tags"]
    assert {
        "source",
        "clock_type",
        "environment",
        "transformation",
        "license",
        "commercial_use",
    } <= tags.keys()
    assert tags["design"] == {"Arabic": 1, "Roman": 1, "Roman|Arabic": 1}


def test_bad_rows_are_listed_together_or_skipped_and_counted():
    data = FORMS / "refuse-bad-rows"
    faults = [
        "labels.csv:3: minute is 75, but must be 0 to 59",
        'labels.csv:4: the file "gone.jpg" is missing',
    ]
    faults += ['labels.csv:5: the image "cut.jpg" is a truncated', 'labels.csv:6: "a.jpg" has the time 07:40']
    refused("inspect", data, "--labels", saying=[*faults, "--skip-bad"])
    refused("inspect", FORMS / "refuse-decimal-times", saying=['label.csv:3: time is "3,2"', "ambiguous"])

    shutil.copytree(data, "data")
    shutil.copy("data/b.jpg", "data/good.jpg")
    Path("data/labels.csv").write_text((data / "labels.csv").read_text() + "good.jpg,2,2\n")
    run("import", "data", "--skip-bad", "--out", "packed")
    Path("answers.csv").write_text("file,prediction\ngood.jpg,2:02\n")
    scores = as_json("score", "answers.csv", "--data", "packed")
    assert (scores["n"], scores["skipped"]) == (1, 5)


@pytest.mark.parametrize(
    "text",
    [
        "File Name\tTIME\r\n0.JPG\t4:13 PM\r\n\t\r\n1\t19:05:00\r\n",
        "\ufeffsep=;\nClocks, spring\n\nimage;Hour;Minute;\n0.jpg;16,0;13\n;;\n1.jpg;7.0;05;\n",
        "Time\n\nfile|time\r0.jpg|4.13\r1.jpg|7h05",
        'note,file,time\n"two\nlines, ""quoted""", "0.jpg" ,04:13\n,.\\1.jpg,7:05\n,1.jpg,7:05\n',
        "file,h,m,note\n0.jpg,4,13\nfile,h,m,note\n# a comment\n1.jpg,7,5,x\n",
    ],
)
def test_tables_as_people_save_them(photos, text):
    (photos / "labels.csv").write_bytes(text.encode())
    assert labels(photos) == TWO


@pytest.mark.parametrize(
    "text",
    [
        '{"0.jpg": "4:13", "1.jpg": {"hour": 7, "minute": 5}}',
        '{"version": 2, "images": [{"file": "0.jpg", "time": "4:13"}, {"file": "1.jpg", "time": "7:05"}]}',
        '\ufeff{"image": "0.jpg", "label": "4:13"}\r\n\r\n{"Image": "1.jpg", "label": "7:05"}',
    ],
)
def test_shapes_of_json(photos, text):
    (photos / "labels.csv").unlink()
    (photos / "labels.json").write_text(text)
    assert labels(photos) == TWO


@pytest.mark.parametrize(
    ("data", "parts"),
    [
        (b'file,time,note\r\n0.jpg,4:13,"a\r\nb"\r\n\r\n1.jpg,7:65,\r\n', ["labels.csv:5: minute is 65"]),
        (b'file,time,note\n0.jpg,4:13,"12 inch\n1.jpg,7:05,\n', ["labels.csv:2: a quote opens"]),
        (b"file,time\n0.jpg,4,13\n", ["labels.csv:2: the row has 3 cells"]),
        (b"file,time\ncaf\xe9.jpg,4:13\n", ["labels.csv:2:", "CSV UTF-8"]),
        ("file,time\n0.jpg,4:13\n".encode("utf-16"), ["CSV UTF-8"]),
        (b"0.jpg,4:13\n", ["no header", "--columns"]),
        (b"hour,minute\n4,13\n", ["1 rows", "60 pictures"]),
        (b"file,time,time\n0.jpg,4:13,5:13\n", ["two columns"]),
        (b"file,hour,minute,time\n0.jpg,4,13,5:13\n", ["Make them agree"]),
        (b"file,time,split\n0.jpg,4:13,trian\n", ['labels.csv:2: the split is "trian". Did you mean train?']),
        (b"file,time,split\n0.jpg,4:13,train\n1.jpg,7:05,\n", ["labels.csv:3: the split is empty"]),
        (
            b"file,time,x,y,w,h\n0.jpg,4:13,.1,.1,.5,.5\n1.jpg,7:05,300,0,9,9\n",
            ["in pixels", "outside the image"],
        ),
    ],
)
def test_doubt_is_named(photos, data, parts):
    (photos / "labels.csv").write_bytes(data)
    refused("inspect", photos, saying=parts)


def test_json_faults_have_their_physical_lines(photos):
    rows = [{"file": "0.jpg", "time": "4:13"}, {"file": "1.jpg", "time": "soon"}]
    Path("photos/a.json").write_text(json.dumps(rows, indent=1))
    refused("inspect", "photos/a.json", saying='a.json:6: time is "soon"')
    Path("photos/a.json").write_text(json.dumps(rows)[:-1])
    refused("inspect", "photos/a.json", saying="cut short")


def test_columns_images_and_name_patterns_can_be_given(photos):
    Path("mine").mkdir()
    Path("mine/t.csv").write_text("Bild,Uhrzeit\n0.jpg,4:13\n1.jpg,7:05\n")
    assert labels("mine", "--images", photos, "--columns", "file=Bild,time=Uhrzeit") == TWO

    Path("named").mkdir()
    shutil.copy(photos / "0.jpg", "named/7_11_02.jpg")
    refused("inspect", "named", saying="--name-pattern")
    assert labels("named", "--name-pattern", "*_{hour}_{minute}") == [("7_11_02.jpg", "", "11:02")]


def test_an_accent_matches_however_it_is_encoded(photos):
    (photos / "0.jpg").rename(photos / "Cafe\u0301 7.jpg")
    (photos / "labels.csv").write_text("file,time\nCAF\u00c9\u00a07.jpg,4:13\n")
    assert labels(photos) == [("Cafe\u0301 7.jpg", "", "04:13")]
    Path("answers.csv").write_text("file,prediction\nCaf\u00e9 7.jpg,4:13\n")
    assert as_json("score", "answers.csv", "--data", photos)["full_acc"] == 1


def test_rows_follow_the_natural_order_of_names(photos):
    truth = labels(photos)
    (photos / "labels.csv").write_text("time\n" + "\n".join(time for _, _, time in truth))
    assert labels(photos) == truth


def test_results_kept_inside_the_data_are_not_taken_for_data(photos):
    Path("named").mkdir()
    shutil.copy(photos / "0.jpg", "named/10h10.jpg")
    run("audit", ".", cwd="named")
    run("train", "--data", ".", "--out", "model", "--samples", 1, cwd="named")
    assert labels("named") == [("10h10.jpg", "", "10:10")]


def test_a_workbook_names_its_conversion(photos):
    (photos / "labels.csv").rename(photos / "labels.xlsx")
    refused("inspect", photos, saying="Save it as CSV")


@pytest.mark.parametrize("name", ["../photos/0.jpg", "ABSOLUTE", "link.jpg", "linked/0.jpg"])
def test_no_path_leads_outside(photos, name):
    Path("data").mkdir()
    Path("data/link.jpg").symlink_to("../photos/0.jpg")
    Path("data/linked").symlink_to("../photos")
    Path("data/labels.csv").write_text(
        f"file,time\n{name.replace('ABSOLUTE', str(photos.resolve() / '0.jpg'))},4:13\n"
    )
    refused("inspect", "data", saying="leads outside")
    assert len(labels("data", "--images", photos)) == 1


def test_a_name_stays_text_in_a_spreadsheet(photos):
    (photos / "0.jpg").rename(photos / "=1+1.jpg")
    (photos / "labels.csv").write_text("file,time\n=1+1.jpg,4:13\n")
    assert labels(photos) == [("./=1+1.jpg", "", "04:13")]


def test_parquet_rows_match_their_images_across_row_groups_and_files(photos):
    rows = [
        {"image": {"bytes": (photos / name).read_bytes(), "path": name}, "time": time}
        for name, _, time in labels(photos)
    ]
    Path("set/data").mkdir(parents=True)
    for number, part in enumerate((rows[:25], rows[25:])):
        pq.write_table(
            pa.Table.from_pylist(part),
            f"set/data/part-{number}.parquet",
            row_group_size=7,
            data_page_size=1,
            write_batch_size=2,
        )
    assert digest("set") == digest(photos)
    assert digest("set", "--split", "test") == digest(photos, "--split", "test")
    Path("set/data/part-1.parquet").write_bytes(b"PAR1")
    refused("inspect", "set", saying="part-1.parquet")


def test_a_hub_name_is_read_from_the_clients_cache():
    repository = Path("hub/datasets--someone--clocks").resolve()
    snapshot = repository / "snapshots" / ("a" * 40)
    source = FORMS / "ticktockvqa-json"
    for folder in ("refs", "blobs"):
        (repository / folder).mkdir(parents=True)
    (repository / "refs/main").write_text(snapshot.name)
    for number, file in enumerate(path for path in source.rglob("*") if path.is_file()):
        link = snapshot / file.relative_to(source)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(shutil.copy(file, repository / "blobs" / str(number)))
    env = {"HF_HUB_CACHE": str(repository.parent), "PATH": f"{sys.base_prefix}/bin:{os.environ['PATH']}"}
    assert sorted(labels("hf:someone/clocks", env=env)) == expected("ticktockvqa-json")
    refused("inspect", "hf:someone/other", env=env, saying="hf auth login")
    refused("inspect", "hf:a/b;touch x", env=env, saying="hf:OWNER/NAME")


def test_the_shared_photos(real_clocks):
    summary = as_json("inspect", real_clocks, "--verify")
    assert (summary["splits"], summary["boxes"]) == ({"test": 75, "train": 153}, 75)
