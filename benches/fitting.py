#!/usr/bin/env python3
"""wave-shrink against node + sharp and vipsthumbnail, as whole processes."""

import json
import tempfile
from pathlib import Path

from support.measure import IMAGES, SHARP, heading, output, race, row, verdict

# The least speed-up and the most megabytes.
SCREENSHOT, CAMERA = (4, 25), (2, 45)
CASES = [
    ("2880x1800 PNG", "laptop.png", SCREENSHOT),
    ("the same, opaque alpha", "opaque-alpha.png", SCREENSHOT),
    ("the same, with a shadow", "window.png", SCREENSHOT),
    ("5120x2880 PNG", "5k.png", SCREENSHOT),
    ("1440x12000 PNG", "page.png", SCREENSHOT),
    ("12 MP JPEG", "12mp.jpg", CAMERA),
    ("the same, on its side", "portrait.jpg", CAMERA),
    ("the same, Display P3", "display-p3.jpg", CAMERA),
    ("48 MP JPEG", "48mp.jpg", CAMERA),
    ("12 MP progressive JPEG", "progressive.jpg", None),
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


def sizes(arguments):
    """The bytes that wave and sharp write, and whether those compare like with like."""
    records = [json.loads(line) for line in output(["wave-shrink", *arguments]).splitlines()]
    images = [image for record in records for image in [record, *record.get("slices", [])]]
    theirs = json.loads(output([*SHARP, *arguments]))
    return sum(image["bytes"] for image in images), theirs["bytes"], not theirs["squeezed"]


def single_images(folder):
    heading("ms / peak MB", "wave", "sharp", "vipsthumbnail", "speed-up", "bytes", "target")
    totals = []
    for name, arguments, target in CASES:
        arguments = arguments.split()
        commands = [["wave-shrink", *arguments], [*SHARP, *arguments]]
        if len(arguments) == 1:
            file = "out.jpg[Q=80]" if arguments[0].endswith(".jpg") else "out.png"
            commands.append(["vipsthumbnail", *arguments, "-s", "2000x2000>", "-o", folder / file])
        wave, *peers = race(*commands)
        speed_up = min(peer.ms for peer in peers) / wave.ms
        ours, theirs, is_alike = sizes(arguments)
        if is_alike:
            totals.append((ours, theirs))
        goal = ""
        if target:
            is_met = speed_up >= target[0] and wave.mb < target[1]
            goal = verdict("{}x, {} MB".format(*target), is_met)
        size = f"{ours / theirs:.2f}x" if is_alike else ""
        row(name, wave, *[*peers, ""][:2], f"{speed_up:.1f}x", size, goal)
    return sum(ours for ours, _ in totals) / sum(theirs for _, theirs in totals)


def batch():
    files = sorted(IMAGES.glob("batch/*.png"))
    commands = ["wave-shrink"], ["wave-shrink", "-j1"], SHARP
    wave, one_thread, sharp = race(*([*command, *files] for command in commands), runs=5)
    speed_up, memory = sharp.ms / wave.ms, wave.mb / sharp.mb
    ours, theirs, _ = sizes(files)
    heading(f"{len(files)} screenshots", "result", "target")
    row("wave, sharp: ms / peak MB", f"{wave}, {sharp}", "")
    row("speed-up", f"{speed_up:.1f}x", verdict("2x", speed_up >= 2))
    row("memory", f"{memory:.2f}x", verdict("0.2x", memory < 0.2))
    row("all cores against one", f"{one_thread.ms / wave.ms:.1f}x", "")
    row("bytes", f"{ours / theirs:.2f}x", verdict("1.15x", ours <= 1.15 * theirs))


with tempfile.TemporaryDirectory() as scratch:
    ratio = single_images(Path(scratch))
print(f"\nBytes against sharp's, in all: {ratio:.2f}x (target {verdict('1.15x', ratio <= 1.15)})\n")
batch()
