"""Timing whole processes, and printing the results."""

import os
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

IMAGES = Path(os.environ["WAVE_BENCH_CACHE"]) / "images"
SHARP = ["node", Path(__file__).resolve().with_name("sharp.mjs")]
RUNS = int(os.environ.get("WAVE_BENCH_RUNS", 9))


@dataclass
class Cost:
    ms: float
    mb: float

    def __str__(self):
        return f"{self.ms:.{1 if self.ms < 10 else 0}f} / {self.mb:.0f}"


def run(command, stdin=os.devnull, check=True, **options):
    with open(stdin) as source:
        return subprocess.run(command, stdin=source, cwd=IMAGES, check=check, **options)


def output(command):
    return run(command, capture_output=True).stdout


def race(*commands, runs=RUNS, stdin=None, check=True):
    """Each command's median time and peak memory. They take turns, so that load hits all alike."""
    entrants = list(zip(commands, stdin or [os.devnull] * len(commands)))
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "check": check}
    # This run also warms the caches. A child of Python itself would report Python's memory.
    peaks = [run(["time", "-f", "%M", *command], source, **quiet) for command, source in entrants]
    times = [[] for _ in commands]
    for _ in range(runs):
        for (command, source), own in zip(entrants, times):
            start = time.perf_counter()
            run(command, source, **quiet)
            own.append(time.perf_counter() - start)
    return [
        Cost(statistics.median(own) * 1000, int(peak.stderr.split()[-1]) / 1024)
        for own, peak in zip(times, peaks)
    ]


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells):
    row(*cells)
    print("|" + "---|" * len(cells))


def verdict(target, is_met):
    return target if is_met else f"{target}: MISSED"
