"""Runs clocksmith as a user does."""

import csv
import io
import json
import os
import signal
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLOCKSMITH_BUILD", ROOT / "build" / "cpu"))
PROGRAM = BUILD / "bin" / "clocksmith"
FIXTURES = ROOT / "tests" / "fixtures"


def run(*arguments, status=0, env=None, program=PROGRAM, **options):
    command = [program, *map(str, arguments)]
    done = subprocess.run(
        command, capture_output=True, text=True, env={**os.environ, **(env or {})}, **options
    )
    assert done.returncode == status, done.stderr
    return done


def start(*arguments):
    def hear_interrupts():  # a shell's background jobs inherit deafness to them
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [PROGRAM, *map(str, arguments)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=hear_interrupts)


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)


def as_json(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options).stdout)


def refused(*arguments, saying, **options):
    """Checks for exit status 2, no result, and a message with each of the given parts."""
    done = run(*arguments, status=2, **options)
    assert done.stdout == ""
    for part in [saying] if isinstance(saying, str) else saying:
        assert part in done.stderr
    return done.stderr


def labels(*arguments, **options):
    rows = csv.DictReader(io.StringIO(run("inspect", *arguments, "--labels", **options).stdout))
    return [(row["id"], row["split"], row["time"]) for row in rows]


def digest(*arguments, **options):
    return as_json("inspect", *arguments, **options)["digest"]


def read_csv(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def write_lines(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))


def contents(folder):
    return {
        str(p.relative_to(folder)): p.read_bytes() for p in sorted(Path(folder).rglob("*")) if p.is_file()
    }
