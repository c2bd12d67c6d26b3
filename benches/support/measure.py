"""Timing whole processes, and printing the results."""

import os
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

IMAGES = Path(os.environ["WAVE_BENCH_CACHE"]) / "images"
# Public files that are not part of the project. Suites use them when they are there.
CORPUS = Path(__file__).resolve().parents[3] / "shared/corpus/large"
SHARP: Command = ["node", Path(__file__).resolve().with_name("sharp.mjs")]
RUNS = int(os.environ.get("WAVE_BENCH_RUNS", "9"))


@dataclass
class Cost:
    ms: float
    mb: float

    def __str__(self) -> str:
        return f"{self.ms:.{1 if self.ms < 10 else 0}f} / {self.mb:.0f}"


def run(
    command: Command,
    stdin: str | Path = os.devnull,
    check: bool = True,
    stdout: int = subprocess.DEVNULL,
) -> subprocess.CompletedProcess[bytes]:
    with open(stdin) as source:
        return subprocess.run(
            command, stdin=source, stdout=stdout, stderr=subprocess.PIPE, cwd=IMAGES, check=check
        )


def output(command: Command) -> bytes:
    return run(command, stdout=subprocess.PIPE).stdout


def race(
    *commands: Command,
    runs: int = RUNS,
    stdin: Sequence[str | Path] | None = None,
    check: bool = True,
) -> list[Cost]:
    """Each command's median time and peak memory. They take turns, so that load hits all alike."""
    entrants = list(zip(commands, stdin or [os.devnull] * len(commands), strict=True))
    # This run also warms the caches. A child of Python itself would report Python's memory.
    peaks = [run(["time", "-f", "%M", *command], source, check) for command, source in entrants]
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(runs):
        for (command, source), own in zip(entrants, times, strict=True):
            start = time.perf_counter()
            run(command, source, check)
            own.append(time.perf_counter() - start)
    return [
        Cost(statistics.median(own) * 1000, int(peak.stderr.split()[-1]) / 1024)
        for own, peak in zip(times, peaks, strict=True)
    ]


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: object) -> None:
    row(*cells)
    print("|" + "---|" * len(cells))


def verdict(target: str, is_met: bool) -> str:
    return target if is_met else f"{target}: MISSED"
