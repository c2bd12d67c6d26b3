#!/usr/bin/env python3
"""`wave results` on 10,000 and 100,000 made-up results, with `rg` as the yardstick for search."""

import itertools
import json
import random
import tempfile
from pathlib import Path

from support.measure import Command, heading, race, row, verdict

SYLLABLES = [consonant + vowel for consonant in "bcdfglmnprstv" for vowel in "aeiou"]
# Each marker, and one in how many descriptions has it.
MARKERS = {"Zeppelin": 1000, "invoice": 20, "登录错误": 20, "screenshot": 1}


def write_results(folder: Path, count: int) -> Path:
    """Descriptions of about 80 words, as frequent as words in a language are. Their files exist."""
    chance = random.Random(count)
    vocabulary = ["".join(chance.choices(SYLLABLES, k=chance.randint(1, 4))) for _ in range(20_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
    results = folder / f"{count}.jsonl"
    with results.open("w") as file:
        for index in range(count):
            image = folder / str(count) / f"{index // 1000:03}" / f"IMG_{index:06}.png"
            image.parent.mkdir(parents=True, exist_ok=True)
            image.touch()
            words = chance.choices(vocabulary, cum_weights=weights, k=chance.randint(40, 120))
            words += [marker for marker, rarity in MARKERS.items() if index % rarity == 0]
            chance.shuffle(words)
            usage = {"prompt_tokens": 1500, "completion_tokens": 120, "total_tokens": 1620}
            key = {"job": "0" * 32, "image": chance.randbytes(16).hex(), "fit": {"tile": True}, "sent": index}
            answer = {"model": "stand-in", "text": " ".join(words), "usage": usage}
            record = {"type": "description", "path": str(image), **answer, "version": 1, "key": key}
            print(json.dumps(record, ensure_ascii=False, separators=(",", ":")), file=file)
    return results


def main(folder: Path) -> None:
    files = {count: write_results(folder, count) for count in (10_000, 100_000)}
    heading("ms / peak MB", "results", "matches", "`wave results search`", "`rg -i`", "target")
    for (count, results), (word, rarity) in itertools.product(files.items(), MARKERS.items()):
        # To /dev/null, rg would stop at its first match.
        rg: Command = ["sh", "-c", 'rg -i "$0" "$1" | cat', word, results]
        search: Command = ["sh", "-c", 'wave results search "$0" "$1" | cat', word, results]
        wave, peer = race(search, rg, runs=5)
        row(word, f"{count:,}", f"{count // rarity:,}", wave, peer, verdict("2x + 0.1 s", wave.ms < 2 * peer.ms + 100))

    print()
    heading("ms / peak MB", *(f"{count:,} results" for count in files))
    for action in ("export", "prune"):
        row(f"`wave results {action}`", *race(*(["wave", "results", action, it] for it in files.values()), runs=1))


with tempfile.TemporaryDirectory() as scratch:
    main(Path(scratch))
