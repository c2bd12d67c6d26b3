#!/usr/bin/env python3
"""--convert beside Poppler's own PNG, and how documents and agent folders grow."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from support.measure import Command, heading, output, race, row, verdict

WORDS = "The quarterly invoice lists seventeen separate payments toward the upkeep of the building"


def pdf(folder: Path, pages: int) -> Path:
    """Letter pages of 9-point text."""
    lines = "".join(
        f'<text x="40" y="{y}" font-size="9">{WORDS}</text>' for y in range(40, 760, 11)
    )
    size = 'width="612pt" height="792pt" viewBox="0 0 612 792"'
    page, document = folder / "page.svg", folder / f"{pages}.pdf"
    page.write_text(f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{lines}</svg>')
    document.write_bytes(output(["rsvg-convert", "-f", "pdf", *[page] * pages]))
    return document


def agents(folder: Path, count: int) -> Command:
    home = folder / f"home-{count}"
    (home / ".wave/agents").mkdir(parents=True)
    for number in range(count):
        text = f"---\ndescription: {WORDS}\nmodel: sonnet\ntools: Read, Grep\n---\n{WORDS * 20}"
        (home / f".wave/agents/{number}.md").write_text(text)
    return ["env", f"HOME={home}", "wave-agents", "list"]


def compare(name: str, most: int | None, first: Command, second: Command) -> None:
    ours, base = race(first, second, runs=3)
    ratio = ours.ms / base.ms
    row(name, ours, base, f"{ratio:.2f}x", verdict(f"{most}x", ratio <= most) if most else "")


if not all(map(shutil.which, ["pdftoppm", "rsvg-convert"])):
    sys.exit("First run: sudo apt-get install poppler-utils librsvg2-bin")

with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    os.environ.update(HOME=scratch, TMPDIR=scratch)
    short, long = pdf(folder, 3), pdf(folder, 30)
    # --inline saves nothing, so each run converts anew.
    fresh = ["wave-paste", "--convert", "--inline"]
    poppler: Command = ["pdftoppm", "-png", "-r", "216", short, folder / "out"]
    again: Command = ["wave-paste", "--convert", long]

    heading("ms / peak MB", "first", "second", "ratio", "target")
    compare("3 PDF pages: `--convert`, `pdftoppm -png`", 1, [*fresh, short], poppler)
    compare("30 pages, 3", 11, [*fresh, long], [*fresh, short])
    compare("30 pages: converted before, anew", None, again, [*fresh, long])
    compare("20,000 agent files, 2,000", 11, agents(folder, 20_000), agents(folder, 2_000))
