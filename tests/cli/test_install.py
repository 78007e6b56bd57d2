import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from program import BUILD, ROOT, labels, run

STUDY = (
    'sft.samples = 64\n[[source]]\ndata = "{}"\nscales = 16\n[[test]]\ndata = "render:synclock"\ncount = 8\n'
)


def run_study_alone(program, data, **variables):
    """Runs a study with an empty environment, and returns the libraries that it loaded."""
    Path("s.toml").write_text(STUDY.format(data))
    env = {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": "loaded", **variables}
    done = subprocess.run(
        [program, "study", "s.toml", "--out", "out"], env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "<svg" in Path("out/report.html").read_text()
    log = "".join(path.read_text() for path in Path().glob("loaded.*"))
    return {Path(name).resolve() for name in re.findall(r"calling init: (.+)", log)}


def test_an_installation_stands_alone_and_serves_other_projects():
    subprocess.run(["cmake", "--install", BUILD, "--prefix", Path("first").resolve()], check=True)
    prefix = Path("first").rename("moved").resolve()
    try:
        loaded = run_study_alone(prefix / "bin/clocksmith", "render:synclock")
        assert any("libtorch_cpu" in path.name for path in loaded)
        assert not [
            path for path in [*loaded, *(p.resolve() for p in prefix.rglob("*"))] if path.is_relative_to(ROOT)
        ]
        card = run(
            "eval",
            "--model",
            "shipped:reader",
            "--data",
            "render:wild",
            "--count",
            20,
            "--json",
            program=prefix / "bin/clocksmith",
        )
        assert json.loads(card.stdout)["full_acc"] > 0.7
        assert "dpo_swap" in run("demo", "--dry-run", program=prefix / "bin/clocksmith").stdout

        search = f"-DCMAKE_PREFIX_PATH={prefix};{sys.base_prefix}"
        subprocess.run(
            ["cmake", "-S", ROOT / "examples/draw_clocks", "-B", "example", "-G", "Ninja", search], check=True
        )
        subprocess.run(["cmake", "--build", "example"], check=True)
        printed = subprocess.check_output(["example/draw_clocks"], text=True)
        assert printed == "".join(
            f"{name} {time}\n" for name, _, time in labels("render:synclock", "--count", 3)
        )
        assert "torch" not in subprocess.check_output(["ldd", "example/draw_clocks"], text=True)
    finally:
        shutil.rmtree(prefix)


@pytest.mark.skipif(
    "CLOCKSMITH_TEST_BUNDLE" not in os.environ, reason="set CLOCKSMITH_TEST_BUNDLE to a bundle"
)
def test_a_bundle_trains_with_only_the_wheel(photos):
    archive = Path(os.environ["CLOCKSMITH_TEST_BUNDLE"])
    assert archive.stat().st_size <= 52 << 20
    shutil.unpack_archive(archive, ".", filter="data")
    program = Path("clocksmith/bin/clocksmith").resolve()
    wheel = ROOT / ".env/wheel"
    path = f"{wheel}/bin:/usr/bin:/bin"
    assert "clocksmith import" in run("inspect", photos, program=program, env={"PATH": path}, status=2).stderr

    run("import", photos, "--out", "packed")
    torch = next(wheel.glob("lib/*/site-packages/torch"))
    loaded = run_study_alone(program, "packed", CLOCKSMITH_TORCH=str(torch))
    assert [p.is_relative_to(wheel) for p in loaded if re.match("lib(g|i)?omp", p.name)] == [True]
    system = {
        p.name.split(".")[0]
        for p in loaded
        if not p.is_relative_to(wheel) and not p.is_relative_to(Path.cwd())
    }
    assert system <= {
        "ld-linux-x86-64",
        "libc",
        "libm",
        "libdl",
        "librt",
        "libpthread",
        "libresolv",
        "libutil",
        "libpcre2-8",
        "libcuda",
    }
