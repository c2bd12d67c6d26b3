#!/usr/bin/env python3
"""Resuming a conversation of 2,000 messages and 200 4K screenshots."""

import base64
import json
import statistics
import tempfile
import time

from support.measure import IMAGES, heading, row, verdict
from support.model_rig import Server, crops, peak_megabytes, seconds

shots = crops(IMAGES / "4k", [IMAGES / "5k.png"], 200, 3840, 2160)
server = Server(delay=0)


def images_sent():
    parts = (part for message in json.loads(server.last)["messages"] for part in message["content"] if isinstance(part, dict))
    return [base64.b64decode(part["image_url"]["url"].split(",")[1]) for part in parts if "image_url" in part]


with tempfile.TemporaryDirectory() as home:
    options = {"env": server.environment(home), "cwd": home}
    first_sent = []
    for turn in range(1000):
        image = ["-i", shots[turn // 5]] if turn % 5 == 0 else []
        question = f"Question {turn}. " + "What does this part of the page mean? " * 10
        seconds(["wave", *(["-c"] if turn else []), *image, question], **options)
        first_sent += images_sent()[-1:] if image else []

    resume, times = ["wave", "-c", "And now?"], []
    for _ in range(9):
        began = time.perf_counter()
        seconds(resume, **options)
        times.append(server.arrived - began)
    megabytes = max(peak_megabytes(resume, 0.001, **options) for _ in range(5))
    sent = images_sent()

median, same = statistics.median(times), sent == first_sent[-len(sent):]
heading("`wave -c`", "measured", "target")
row("start to first request received", f"{median:.2f} s", verdict("0.5 s", median < 0.5))
row("peak memory, with the filters", f"{megabytes:.0f} MB", verdict("100 MB", megabytes < 100))
request = f"the {len(sent)} images of that {len(server.last) / 1e6:.0f} MB request"
row(request, "byte-identical" if same else "changed", verdict("byte-identical", same))
