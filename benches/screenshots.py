#!/usr/bin/env python3
"""Real screenshots and hard ones: time, memory, bytes and loss, against sharp and vipsthumbnail."""

import json
import tempfile
from pathlib import Path

from support.measure import (
    CORPUS,
    IMAGES,
    RUNS,
    SHARP,
    Command,
    heading,
    output,
    race,
    row,
    run,
    verdict,
)

REAL = ["codec_wiki.png", "gmessages.png", "imac_dark.png", "windows.png"]
UPLINK_BITS_PER_MS = 20_000


def upload_ms(size: int) -> float:
    return size * 4 / 3 * 8 / UPLINK_BITS_PER_MS


def sharp_bytes(*files: Path) -> int:
    return int(json.loads(output([*SHARP, *files]))["bytes"])


def fit(file: Path, to: Path, *flags: str) -> Path:
    to.write_bytes(output(["wave-shrink", "--raw", *flags, file]))
    return to


def decibels(first: Path, second: Path) -> float:
    """By ImageMagick, whose status says only whether the images differ."""
    return float(run(["compare", "-metric", "PSNR", first, second, "null:"], check=False).stderr)


def singly(title: str, files: list[Path], folder: Path) -> None:
    peers = "sharp", "vipsthumbnail"
    heading(title, "wave", *peers, "speed-up", "kB", "of sharp's", "dB", "with upload", "target")
    for file in files:
        vips: Command = ["vipsthumbnail", file, "-s", "2000x2000>", "-o", folder / "vips.png"]
        wave, sharp, thumbnail = race(
            ["wave-shrink", file], [*SHARP, file], vips, runs=min(RUNS, 5)
        )
        lossy = fit(file, folder / "lossy.png")
        quality = decibels(lossy, fit(file, folder / "lossless.png", "--lossless"))
        ours, theirs = lossy.stat().st_size, sharp_bytes(file)
        speed_up = min(sharp.ms, thumbnail.ms) / wave.ms
        in_all = (sharp.ms + upload_ms(theirs)) / (wave.ms + upload_ms(ours))
        targets = [
            verdict("4x", speed_up >= 4),
            verdict("40 MB", wave.mb < 40),
            verdict("0.45x", ours <= 0.45 * theirs),
            verdict("44 dB", quality >= 44),
        ]
        costs = wave, sharp, thumbnail, f"{speed_up:.1f}x"
        sizes = ours // 1000, f"{ours / theirs:.2f}x", f"{quality:.1f}", f"{in_all:.1f}x"
        row(file.stem, *costs, *sizes, ", ".join(targets))
    print()


def batch(title: str, files: list[Path], target: int | None) -> None:
    wave, sharp = race(["wave-shrink", *files], [*SHARP, *files], runs=min(RUNS, 3))
    ours = sum(json.loads(line)["bytes"] for line in output(["wave-shrink", *files]).splitlines())
    speed_up, share = sharp.ms / wave.ms, ours / sharp_bytes(*files)
    targets = [verdict(f"{target}x", speed_up >= target)] if target else []
    targets.append(verdict("0.45x", share <= 0.45))
    ratios = f"{speed_up:.1f}x", f"{wave.mb / sharp.mb:.2f}x", f"{share:.2f}x"
    row(f"{len(files)} {title}", wave, sharp, *ratios, ", ".join(targets))


real = [CORPUS / name for name in REAL if CORPUS.is_dir()]
scenes = sorted(IMAGES.glob("scenes/*.png"))
with tempfile.TemporaryDirectory() as scratch:
    if real:
        singly("real: ms / peak MB", real, Path(scratch))
    else:
        print(f"Real screenshots are left out, since there is no {CORPUS}.\n")
    singly("scene: ms / peak MB", scenes, Path(scratch))
heading("batch: ms / peak MB", "wave", "sharp", "speed-up", "memory", "bytes", "target")
if real:
    batch("real screenshots", real * 15, 3)
batch("scenes", scenes * 3, None)
batch("pages of documentation", sorted(IMAGES.glob("batch/*.png")), 3)
