#!/usr/bin/env python3
"""OCR recall: the share of the original's words that tesseract still finds after fitting."""

import json
import os
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor

from support.measure import IMAGES, SHARP, heading, output, row, verdict

SCREENSHOTS = ["laptop.png", "5k.png", "batch/1-3.png", "batch/3-2.png", "batch/4-1.png"]
PAGES = ["short.png", "page.png", "long.png", "wide.png"]

# One process a core is several times faster than tesseract's own threads.
os.environ["OMP_THREAD_LIMIT"] = "1"


def words(*files):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        texts = pool.map(lambda file: output(["tesseract", file, "-"]).decode(), files)
    return set(re.findall(r"[a-z]{4,}", " ".join(texts).lower()))


def original_words(name):
    cache = (IMAGES / name).with_suffix(".words")
    if not cache.exists():
        cache.write_text(" ".join(words(name)))
    return set(cache.read_text().split())


def recall(name, *files):
    expected = original_words(name)
    return 100 * len(expected & words(*files)) / len(expected)


def fit(name, folder, *flags):
    return json.loads(output(["wave-shrink", *flags, "-o", folder, name]))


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
    heading("page", "slices", "overview alone", "from slices", "target")
    for name in PAGES:
        record = fit(name, ours, "--tile")
        slices = [part["file"] for part in record["slices"]]
        whole, sliced = recall(name, record["file"]), recall(name, *slices)
        size = "{width}x{height}".format(**record["original"])
        row(size, len(slices), f"{whole:.0f}%", f"{sliced:.1f}%", verdict("95%", sliced >= 95))
