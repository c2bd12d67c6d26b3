#!/usr/bin/env python3
"""OCR recall: the share of the original's words that tesseract still finds after fitting."""

import json
import os
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from support.measure import IMAGES, SHARP, heading, output, row, verdict

SCREENSHOTS = ["laptop.png", "5k.png", "batch/1-3.png", "batch/3-2.png", "batch/4-1.png"]
PAGES = ["short.png", "page.png", "long.png", "wide.png"]
# Width, height, the text's size in pixels, and the windows across and down.
DESKTOPS = [(2560, 1440, 11, 2, 1), (3840, 2160, 13, 3, 2), (6016, 3384, 13, 4, 2)]
CHAPTERS = [
    "ch04-01-what-is-ownership",
    "ch08-02-strings",
    "ch09-03-to-panic-or-not-to-panic",
    "ch10-03-lifetime-syntax",
    "ch13-01-closures",
    "ch15-04-rc",
    "ch16-01-threads",
    "ch00-00-introduction",
]
NEVER_SLICED = [*SCREENSHOTS, "12mp.jpg", "48mp.jpg", "photo.png", "photo.webp"]

# One process a core is several times faster than tesseract's own threads.
os.environ["OMP_THREAD_LIMIT"] = "1"


def words(*files: str) -> set[str]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        texts = pool.map(lambda file: output(["tesseract", file, "-"]).decode(), files)
    return set(re.findall(r"[a-z]{4,}", " ".join(texts).lower()))


def original_words(name: str) -> set[str]:
    cache = (IMAGES / name).with_suffix(".words")
    if not cache.exists():
        cache.write_text(" ".join(words(name)))
    return set(cache.read_text().split())


def recall(name: str, *files: str) -> float:
    expected = original_words(name)
    return 100 * len(expected & words(*files)) / len(expected)


def fit(name: str, folder: str, *flags: str) -> Any:
    return json.loads(output(["wave-shrink", *flags, "-o", folder, name]))


def desktop(width: int, height: int, text: int, across: int, down: int) -> str:
    """A screenshot of windows that show the Rust book, whose own text is 16 px."""
    name = f"desktop-{width}-{text}px.png"
    if (IMAGES / name).exists():
        return name
    book = Path(
        output(["rustc", "--print", "sysroot"]).decode().strip(), "share/doc/rust/html/book"
    )
    style = f"zoom:{text / 16};width:1100px;height:900px;background:white;margin:auto"
    windows = (f'<iframe src="{book}/{it}.html" style="{style}"></iframe>' for it in CHAPTERS)
    # On a dark ground, tesseract misreads even the original.
    grid = f"display:grid;grid-template-columns:repeat({across},1fr);height:98vh;background:#dde"
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "desktop.html")
        page.write_text(f'<body style="{grid}">' + "".join(list(windows)[: across * down]))
        flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--no-first-run"]
        flags += ["--no-sandbox"] if os.getuid() == 0 else []
        flags += [f"--user-data-dir={folder}", f"--window-size={width},{height}"]
        output(["chromium", *flags, f"--screenshot={IMAGES / name}", page.as_uri()])
    return name


with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as theirs:
    heading("screenshot", "wave", "`--lossless`", "sharp", "target")
    output([*SHARP, "--out", theirs, *SCREENSHOTS])
    scores = []
    for name in SCREENSHOTS:
        files = [fit(name, ours)["file"], fit(name, ours, "--lossless")["file"]]
        files.append(os.path.join(theirs, os.path.basename(name)))
        scores.append([recall(name, file) for file in files])
        row(name, *(f"{score:.1f}%" for score in scores[-1]), "")
    wave, lossless, sharp = (sum(column) / len(scores) for column in zip(*scores))
    target = verdict("within 1 point of both", wave >= max(lossless, sharp) - 1)
    row("mean", *(f"{score:.1f}%" for score in (wave, lossless, sharp)), target)

    print()
    heading("page or desktop", "slices", "overview alone", "from slices", "target")
    for name in PAGES + [desktop(*it) for it in DESKTOPS]:
        record = fit(name, ours, "--tile")
        slices = [part["file"] for part in record["slices"]]
        whole, sliced = recall(name, record["file"]), recall(name, *slices)
        size = "{width}x{height}".format(**record["original"])
        row(size, len(slices), f"{whole:.0f}%", f"{sliced:.1f}%", verdict("95%", sliced >= 95))

    print()
    heading("Retina screenshots and photos", "with slices", "target")
    sliced_names = [name for name in NEVER_SLICED if "slices" in fit(name, ours, "--tile")]
    row(len(NEVER_SLICED), len(sliced_names), verdict("0", not sliced_names))
