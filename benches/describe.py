#!/usr/bin/env python3
"""`wave describe` against a server that takes 200 ms an answer."""

import statistics
import struct
import sys
import tempfile
import zlib
from pathlib import Path

from support.measure import IMAGES, heading, row, verdict
from support.model_rig import Server, crops, peak_megabytes, seconds

JOBS, DELAY = 16, 0.2
sources = [path for path in sorted((IMAGES / "batch").glob("*.png")) if struct.unpack(">I", path.read_bytes()[16:20])[0] > 2900]
shots = crops(IMAGES / "retina", sources, 500, 2880, 1800)


def small_images(folder, count):
    """Copies of one image, each made distinct by a text chunk."""
    image = crops(IMAGES / "icon", sources, 1, 400, 300)[0].read_bytes()
    folder.mkdir()
    for index in range(count):
        chunk = b"tEXtn\0%05d" % index
        chunk = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        (folder / f"{index:05}.png").write_bytes(image[:-12] + chunk + image[-12:])
    return folder


def install_llm():
    environment = IMAGES.with_name("llm")
    if not (environment / "bin/llm").exists():
        seconds([sys.executable, "-m", "venv", environment])
        seconds([environment / "bin/pip", "install", "llm"])
    return environment / "bin/llm"


server = Server(DELAY)
with tempfile.TemporaryDirectory() as home:
    home = Path(home)
    env = {**server.environment(home), "LLM_USER_PATH": str(home)}
    describe = ["wave", "describe", "-j", JOBS]
    finished = [*describe, shots[0].parent, "-o", home / "results.jsonl"]

    rounds = []
    for _ in range(5):
        (home / "results.jsonl").unlink(missing_ok=True)
        rounds.append((seconds(["wave-shrink", "--tile", *shots], env=env), seconds(finished, env=env)))
    shrink, wave = map(statistics.median, zip(*rounds))
    before = server.count
    again = seconds(finished, env=env)
    repeated = server.count - before
    megabytes = peak_megabytes([*describe, shots[0].parent], 0.02, env=env)
    many = peak_megabytes([*describe, small_images(home / "small", 10_000)], 0.02, env=env)

    models = f"- {{model_id: stand-in, model_name: stand-in, api_base: '{server.url}', vision: true}}\n"
    (home / "extra-openai-models.yaml").write_text(models)
    (home / "list").write_text("\0".join(map(str, shots)))
    ask = [install_llm(), "-m", "stand-in", "--no-log", "Describe", "-a"]
    # Its first run makes a database, which sixteen at once fail to do.
    seconds([*ask, shots[0]], env=env)
    with open(home / "list") as paths:
        llm = seconds(["xargs", "-0", "-n1", f"-P{JOBS}", *ask], env=env, stdin=paths)

waiting = len(shots) * DELAY / JOBS
ratio = wave / max(waiting, shrink)
heading(f"`wave describe -j {JOBS}`", "measured", "target")
row("500 screenshots", f"{wave:.1f} s", "")
larger = f"over the larger of waiting ({waiting:.1f} s) and wave-shrink ({shrink:.1f} s)"
row(larger, f"{ratio:.2f}x", verdict("1.25x", ratio <= 1.25))
row(f"sooner than `xargs -P{JOBS} llm` ({llm:.0f} s)", f"{llm / wave:.0f}x", verdict("10x", llm >= 10 * wave))
row("peak memory, with the filters", f"{megabytes:.0f} MB", verdict("150 MB", megabytes < 150))
row("the same for 10,000 small images", f"{many:.0f} MB", verdict("150 MB", many < 150))
row("the finished batch again", f"{repeated} requests, {again:.2f} s", verdict("none", not repeated))
