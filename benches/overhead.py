#!/usr/bin/env python3
"""What the commands cost besides their pixels: starting, passing on, and growing with the input."""

import json
import os
import tempfile
from pathlib import Path

from support.measure import IMAGES, RUNS, Command, heading, output, race, row, verdict


def start_up() -> None:
    names = ["wave-imgcheck", "wave-shrink", "wave-convert", "wave-paste -", "wave-agents list"]
    empty, *costs = race(["true"], *map(str.split, names), runs=99, check=False)
    heading("on empty input", "ms over an empty process", "target")
    for name, cost in zip(names, costs):
        row(f"`{name}`", f"{cost.ms - empty.ms:.1f}", verdict("3", cost.ms - empty.ms <= 3))


def compare(
    name: str,
    most: int | None,
    *commands: Command,
    runs: int = RUNS,
    stdin: list[Path] | None = None,
) -> None:
    ours, base = race(*commands, runs=runs, stdin=stdin)
    ratio = ours.ms / base.ms
    row(name, ours, base, f"{ratio:.2f}x", verdict(f"{most}x", ratio <= most) if most else "")


def history(folder: Path) -> list[Path]:
    """Fifty turns with a fitted screenshot each, and the same images as bare records."""
    files = sorted(IMAGES.glob("batch/*.png"))[:50]
    records = output(["wave-shrink", "--ground", "--max-side", "1200", *files])
    (folder / "records").write_bytes(records)
    with open(folder / "history", "w") as messages:
        for record in map(json.loads, records.splitlines()):
            content = [{"type": "text", "text": "And this one?"}, record]
            print(json.dumps({"role": "user", "content": content}), file=messages)
            print(json.dumps({"role": "assistant", "content": "A page."}), file=messages)
    return [folder / "history", folder / "records"]


def streams(folder: Path) -> list[Path]:
    record = output(["wave-shrink", "--max-side", "8", "small.png"])
    for count in 100_000, 10_000:
        (folder / str(count)).write_bytes(record * count)
    return [folder / "100000", folder / "10000"]


with tempfile.TemporaryDirectory() as scratch:
    # No settings or conversations of the user's, and nothing to connect to.
    for name in [name for name in os.environ if name.startswith(("WAVE_", "XDG_"))]:
        del os.environ[name]
    os.environ.update(HOME=scratch, WAVE_MODEL="any", WAVE_BASE_URL="http://127.0.0.1:1")
    shrink, check = ["wave-shrink"], ["wave-imgcheck"]

    start_up()
    print()
    heading("ms / peak MB", "first", "second", "ratio", "target")
    small = ["small.png"] * 20
    compare("20 images within budget: fitted, only checked", None, shrink + small, check + small)
    laptop = [*shrink, "laptop.png"]
    dry_run = ["wave", "--dry-run", "-i", "laptop.png", "What is this?"]
    compare("`wave --dry-run`, wave-shrink", None, dry_run, laptop, runs=49)
    steps = "wave-paste laptop.png | wave-imgcheck --quick | wave-shrink --tile | wave-convert"
    compare("its filters piped by a shell, wave-shrink", None, ["sh", "-c", steps], laptop, runs=49)
    stdin = history(Path(scratch))
    convert = ["wave-convert"]
    compare("50 fitted images: wave-convert, decoding them", None, convert, check, stdin=stdin)
    compare("43 megapixels, 4.3", 11, [*shrink, "whole.png"], [*shrink, "tenth.png"])
    compare("100,000 records, 10,000", 11, shrink, shrink, stdin=streams(Path(scratch)), runs=3)
