#!/usr/bin/env python3
"""`wave describe` against a server that takes 200 ms an answer, over HTTP and HTTPS."""

import statistics
import struct
import sys
import tempfile
import zlib
from pathlib import Path

from support.measure import IMAGES, RUNS, heading, row, verdict
from support.model_rig import Server, crops, peak_megabytes, seconds

JOBS, DELAY, COUNT, TARGET = 16, 0.2, 400, 1.15
# Public screenshots of real desktops and phones, if they lie beside the checkout.
CORPUS = Path(__file__).resolve().parents[2] / "shared/corpus/large"
REAL = [CORPUS / f"{name}.png" for name in ("codec_wiki", "gmessages", "imac_dark", "windows")]
DESCRIBE: list[object] = ["wave", "describe", "-j", JOBS]


def copies(folder: Path, sources: list[Path], count: int) -> Path:
    """A folder of the sources over and over, each copy made distinct by a text chunk."""
    images = [source.read_bytes() for source in sources]
    folder.mkdir()
    for index in range(count):
        image, chunk = images[index % len(images)], b"tEXtn\0%05d" % index
        chunk = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        (folder / f"{index:05}.png").write_bytes(image[:-12] + chunk + image[-12:])
    return folder


def compare(title: str, folder: Path, servers: list[Server], home: Path) -> None:
    """One row: fitting alone, and then the batch over each protocol, taking turns."""
    results = folder.with_suffix(".jsonl")

    def batch(server: Server) -> float:
        results.unlink(missing_ok=True)
        before, taken = server.count, seconds([*DESCRIBE, folder, "-o", results], env=server.environment(home))
        assert server.count - before == COUNT
        return taken

    shrink = ["wave-shrink", "--tile", "--ground", *sorted(folder.iterdir())]
    rounds = [[seconds(shrink), *map(batch, servers)] for _ in range(max(1, RUNS // 3))]
    fitting, *batches = map(statistics.median, zip(*rounds, strict=True))
    waiting = COUNT * DELAY / JOBS
    ratios = [taken / max(waiting, fitting) for taken in batches]
    cells = [f"{taken:.1f} s, {ratio:.2f}x" for taken, ratio in zip(batches, ratios, strict=True)]
    row(title, f"{waiting:.1f} s", f"{fitting:.1f} s", *cells, verdict(f"{TARGET}x", max(ratios) <= TARGET))


def llm_seconds(images: list[Path], server: Server, home: Path) -> float:
    """What `xargs -P llm` takes for these images."""
    environment = IMAGES.with_name("llm")
    if not (environment / "bin/llm").exists():
        seconds([sys.executable, "-m", "venv", environment])
        seconds([environment / "bin/pip", "install", "llm"])
    models = f"- {{model_id: stand-in, model_name: stand-in, api_base: '{server.url}', vision: true}}\n"
    (home / "extra-openai-models.yaml").write_text(models)
    (home / "list").write_text("\0".join(map(str, images)))
    env = {**server.environment(home), "LLM_USER_PATH": str(home)}
    ask = [environment / "bin/llm", "-m", "stand-in", "--no-log", "Describe", "-a"]
    # Its first run makes a database, which sixteen at once fail to do.
    seconds([*ask, images[0]], env=env)
    with open(home / "list") as paths:
        return seconds(["xargs", "-0", "-n1", f"-P{JOBS}", *ask], env=env, stdin=paths)


def main(home: Path) -> None:
    def is_wide(page: Path) -> bool:
        return int.from_bytes(page.read_bytes()[16:20]) > 2900

    wide = list(filter(is_wide, sorted((IMAGES / "batch").glob("*.png"))))
    pages = copies(home / "pages", crops(IMAGES / "retina", wide, 40, 2880, 1800), COUNT)
    server = Server(DELAY)
    servers, env = [server, Server(DELAY, home)], server.environment(home)

    heading(f"{COUNT} images, `-j {JOBS}`", "waiting", "fitting", "HTTP", "HTTPS", "target")
    if all(path.exists() for path in REAL):
        compare("real screenshots", copies(home / "real", REAL, COUNT), servers, home)
    else:
        row("real screenshots", f"skipped: there is no {CORPUS}", "", "", "", "")
    compare("rendered pages, 2880x1800", pages, servers, home)

    print()
    heading("rendered pages", "measured", "target")
    before = server.count
    again = seconds([*DESCRIBE, pages, "-o", pages.with_suffix(".jsonl")], env=env)
    repeated = server.count - before
    row("the finished batch again", f"{repeated} requests, {again:.2f} s", verdict("none", not repeated))
    few = sorted(pages.iterdir())[: 2 * JOBS]
    llm, wave = llm_seconds(few, server, home), seconds([*DESCRIBE, *few], env=env)
    sooner = f"{len(few)} of them, sooner than `xargs -P{JOBS} llm` ({llm:.1f} s)"
    row(sooner, f"{llm / wave:.0f}x", verdict("10x", llm >= 10 * wave))
    megabytes = peak_megabytes([*DESCRIBE, pages], 0.02, env=env)
    row("peak memory, with the filters", f"{megabytes:.0f} MB", verdict("150 MB", megabytes < 150))
    server.delay = 0
    small = copies(home / "small", crops(IMAGES / "icon", wide, 1, 400, 300), 10_000)
    megabytes = peak_megabytes([*DESCRIBE, small], 0.02, env=env)
    row("the same for 10,000 small images", f"{megabytes:.0f} MB", verdict("150 MB", megabytes < 150))


with tempfile.TemporaryDirectory() as scratch:
    main(Path(scratch))
