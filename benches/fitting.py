#!/usr/bin/env python3
"""Each kind of image: wave-shrink against node + sharp and vipsthumbnail, as whole processes."""

import json
import tempfile
from pathlib import Path

from support.measure import (
    CORPUS,
    RUNS,
    SHARP,
    Command,
    heading,
    output,
    race,
    row,
    verdict,
)

# The least speed-up and the most megabytes.
Target = tuple[int, int]
SCREENSHOT, CAMERA = (4, 40), (3, 45)
CASES: list[tuple[str, str, Target | None]] = [
    ("2880x1800 PNG", "laptop.png", SCREENSHOT),
    ("the same, `--lossless`", "--lossless laptop.png", SCREENSHOT),
    ("the same, opaque alpha", "opaque-alpha.png", SCREENSHOT),
    ("the same, with a shadow", "window.png", SCREENSHOT),
    ("5120x2880 PNG", "5k.png", SCREENSHOT),
    ("1440x12000 PNG", "page.png", SCREENSHOT),
    ("12 MP JPEG", "12mp.jpg", CAMERA),
    ("the same, on its side", "portrait.jpg", CAMERA),
    ("the same, Display P3", "display-p3.jpg", CAMERA),
    ("48 MP JPEG", "48mp.jpg", CAMERA),
    ("12 MP progressive JPEG", "progressive.jpg", (2, 60)),
    ("16-bit PNG", "16-bit.png", None),
    ("GIF", "screenshot.gif", None),
    ("lossless WebP", "lossless.webp", None),
    ("12 MP lossy WebP", "photo.webp", None),
    ("photo as PNG", "photo.png", None),
    ("noise over the byte budget", "noise.png", None),
    ("1280x800 PNG, within budget", "small.png", None),
    ("1440x12000 PNG, tiled", "--tile page.png", None),
    ("5120x2880 PNG, cropped", "--crop 500,200,2400,1200 5k.png", None),
]
REAL_PHOTOS = [
    ("a real 2500x1786 JPEG", "zune-2500x1786.jpg"),
    ("a real photo as PNG", "clic-9466a908.png"),
]


def share_of_bytes(arguments: list[str]) -> str:
    """wave's bytes over sharp's, unless sharp had to fall back to JPEG."""
    records = [json.loads(line) for line in output(["wave-shrink", *arguments]).splitlines()]
    images = [image for record in records for image in [record, *record.get("slices", [])]]
    theirs = json.loads(output([*SHARP, *arguments]))
    share = sum(image["bytes"] for image in images) / theirs["bytes"]
    return "" if theirs["squeezed"] else f"{share:.2f}x"


def compare(name: str, arguments: list[str], target: Target | None, folder: Path) -> None:
    commands: list[Command] = [["wave-shrink", *arguments], [*SHARP, *arguments]]
    if "--tile" not in arguments and "--crop" not in arguments:
        source = arguments[-1]
        file = "out.jpg[Q=80]" if source.endswith(".jpg") else "out.png"
        commands.append(["vipsthumbnail", source, "-s", "2000x2000>", "-o", folder / file])
    wave, *peers = race(*commands, runs=min(RUNS, 5))
    speed_up = min(peer.ms for peer in peers) / wave.ms
    goal = ""
    if target:
        goal = verdict("{}x, {} MB".format(*target), speed_up >= target[0] and wave.mb < target[1])
    row(name, wave, *[*peers, ""][:2], f"{speed_up:.1f}x", share_of_bytes(arguments), goal)


heading("ms / peak MB", "wave", "sharp", "vipsthumbnail", "speed-up", "bytes", "target")
with tempfile.TemporaryDirectory() as scratch:
    for name, arguments, target in CASES:
        compare(name, arguments.split(), target, Path(scratch))
    for name, file in REAL_PHOTOS if CORPUS.is_dir() else []:
        compare(name, [str(CORPUS / file)], None, Path(scratch))
