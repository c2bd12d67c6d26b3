"""What the suites that need a model share: a stand-in server, and a measure of a process tree."""

import asyncio
import json
import os
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CHUNK = {
    "choices": [{"index": 0, "delta": {"role": "assistant", "content": "A page."}, "finish_reason": "stop"}],
    "usage": {"prompt_tokens": 1000, "completion_tokens": 3, "total_tokens": 1003},
}
ANSWER = f"data: {json.dumps(CHUNK)}\n\ndata: [DONE]\n\n".encode()


class Server:
    """Answers every request on loopback after `delay` seconds, and keeps the last one."""

    def __init__(self, delay):
        self.delay, self.count, self.last, self.arrived = delay, 0, b"", 0.0
        loop = asyncio.new_event_loop()
        server = loop.run_until_complete(asyncio.start_server(self.serve, "127.0.0.1", 0, limit=1 << 25))
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        threading.Thread(target=loop.run_forever, daemon=True).start()

    async def serve(self, reader, writer):
        try:
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).lower()
                length = int(head.split(b"content-length:")[1].split(b"\r")[0])
                self.last = await reader.readexactly(length)
                self.count, self.arrived = self.count + 1, time.perf_counter()
                await asyncio.sleep(self.delay)
                head = f"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ncontent-length: {len(ANSWER)}\r\n\r\n"
                writer.write(head.encode() + ANSWER)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    def environment(self, home):
        return {"PATH": os.environ["PATH"], "HOME": str(home), "WAVE_BASE_URL": self.url, "WAVE_MODEL": "stand-in"}


def start(command, **options):
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen([str(word) for word in command], **{**quiet, **options})


def seconds(command, **options):
    began = time.perf_counter()
    if start(command, **options).wait():
        raise SystemExit(f"failed: {command[:3]}")
    return time.perf_counter() - began


def peak_megabytes(command, interval, **options):
    """The largest sum of resident memory over the process and all under it, sampled (Linux)."""
    process, peak = start(command, **options), 0
    while process.poll() is None:
        peak = max(peak, resident(process.pid))
        time.sleep(interval)
    if process.returncode:
        raise SystemExit(f"failed: {command[:3]}")
    return peak / 1e6


def resident(pid):
    try:
        folder = Path(f"/proc/{pid}")
        # Between spawn and exec, a child shows its parent's memory as its own.
        name = (folder / "cmdline").read_bytes()
        own = int((folder / "statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        children = [child for task in (folder / "task").iterdir() for child in (task / "children").read_text().split()]
        return own + sum(resident(child) for child in children if Path(f"/proc/{child}/cmdline").read_bytes() != name)
    except OSError:
        return 0


def crops(folder, sources, count, width, height):
    """`count` distinct images, cut from the sources at different offsets."""
    def crop(index):
        path, offset = folder / f"{index:05}.png", index // len(sources)
        if not path.exists():
            seconds(["vips", "crop", sources[index % len(sources)], path, offset, offset, width, height])
        return path

    folder.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(crop, range(count)))
