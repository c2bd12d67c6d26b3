#!/usr/bin/env python3
"""What `wave proxy` adds to a request, beside nginx and LiteLLM, and the memory that it holds."""

import base64
import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from support.measure import IMAGES, heading, row, verdict
from support.model_rig import resident
from support.stream_server import Connection, request

KEY = "sk-bench-0123456789abcdef"
LITELLM = IMAGES.parent / "litellm"

# nginx at its best: connections are kept, and nothing is logged or buffered on disk.
NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
  access_log off; client_max_body_size 64m; client_body_buffer_size 64m; keepalive_requests 100000;
  client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
  upstream model { server 127.0.0.1:UPSTREAM; keepalive 8; keepalive_requests 100000; }
  server {
    listen 127.0.0.1:PORT;
    location / {
      proxy_pass http://model; proxy_http_version 1.1; proxy_set_header Connection "";
      proxy_buffering off; proxy_buffer_size 64k; proxy_buffers 4 64k;
    }
  }
}
"""


def body(screenshots: list[Path], scale: int = 1, user: str = "bench") -> bytes:
    """Shaped like a coding agent's: 50 kB of prompt, tools and turns, and then the images."""
    line = 'Use the tool with "care", and keep\nto the paths that were given. '
    field = {"type": "string", "description": line * 2}
    schema = {"type": "object", "properties": {f"field{n}": field for n in range(5)}}
    function = {"description": line * 10, "parameters": schema}
    tools = [{"type": "function", "function": {"name": f"tool{n}", **function}} for n in range(20)]
    messages: list[dict[str, Any]] = [{"role": "system", "content": line * 180}]
    for number in range(10):
        parts: list[dict[str, Any]] = [{"type": "text", "text": f"{line}And page {number}?"}]
        for path in screenshots[number : number + 1]:
            url = "data:image/png;base64," + base64.b64encode(path.read_bytes()).decode()
            parts.append({"type": "image_url", "image_url": {"url": url}})
        messages += [{"role": "user", "content": parts}, {"role": "assistant", "content": line * 3}]
    messages.append({"role": "user", "content": "And now?"})
    fields = {"model": "text-model", "messages": messages * scale, "tools": tools * scale, "stream": True}
    return request({**fields, "user": user}, KEY)


@contextmanager
def running(command: list[str], home: Path, **variables: str) -> Iterator[subprocess.Popen[bytes]]:
    environment = {"PATH": os.environ["PATH"] + ":/usr/sbin", "HOME": str(home), **variables}
    process = subprocess.Popen(
        command, env=environment, cwd=home, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def first_line(process: subprocess.Popen[bytes]) -> bytes:
    assert process.stdout
    return process.stdout.readline()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return int(taken.getsockname()[1])


def await_port(port: int, process: subprocess.Popen[bytes]) -> int:
    while process.poll() is None:
        try:
            Connection(port).socket.close()
            return port
        except ConnectionError:
            time.sleep(0.1)
    raise SystemExit(f"failed: {process.args!r}")


def start_wave(stack: ExitStack, home: Path, upstream: int) -> tuple[int, int]:
    variables = {"WAVE_BASE_URL": f"http://127.0.0.1:{upstream}/v1", "WAVE_VISION_MODEL": "eyes"}
    command = ["wave", "proxy", "--text-only"]
    process = stack.enter_context(running(command, home, WAVE_PROXY_KEY=KEY, **variables))
    return int(json.loads(first_line(process))["url"].rsplit(":", 1)[1]), process.pid


def start_nginx(stack: ExitStack, home: Path, upstream: int) -> int:
    port, config = free_port(), home / "nginx.conf"
    config.write_text(NGINX.replace("UPSTREAM", str(upstream)).replace("PORT", str(port)))
    command = ["nginx", "-p", str(home), "-e", "stderr", "-c", str(config)]
    return await_port(port, stack.enter_context(running(command, home)))


def start_litellm(stack: ExitStack, home: Path, upstream: int) -> tuple[int, int]:
    if not (LITELLM / "bin/litellm").exists():
        subprocess.run([sys.executable, "-m", "venv", LITELLM], check=True)
        subprocess.run([LITELLM / "bin/pip", "install", "-q", "litellm[proxy]"], check=True)
    target = {"model": "hosted_vllm/text-model", "api_base": f"http://127.0.0.1:{upstream}/v1"}
    model = {"model_name": "text-model", "litellm_params": {**target, "api_key": "none"}}
    port, config = free_port(), home / "litellm.yaml"
    config.write_text(json.dumps({"model_list": [model], "general_settings": {"master_key": KEY}}))
    options = f"--config {config.name} --host 127.0.0.1 --port {port} --telemetry False".split()
    command = [str(LITELLM / "bin/litellm"), *options]
    process = stack.enter_context(running(command, home, LITELLM_LOCAL_MODEL_COST_MAP="True"))
    return await_port(port, process), process.pid


def added(message: bytes, runs: int, direct: int, *ports: int) -> list[float]:
    """Each port's median time less the direct one's. They take turns, so load hits all alike."""
    connections = [Connection(port) for port in (direct, *ports)]
    rounds = [[one.milliseconds(message) for one in connections] for _ in range(3 + runs)]
    base, *medians = (statistics.median(own) for own in zip(*rounds[3:], strict=True))
    return [median - base for median in medians]


def latency(upstream: int, wave: int, nginx: int, litellm: int) -> None:
    screenshots = sorted(IMAGES.glob("batch/?-?.png"))[::3]
    heading("ms added to an answer of 200 chunks", "wave", "nginx", "LiteLLM", "target")
    for name, message in [
        ("no images", body([])),
        ("no images, ten times the text", body([], scale=10)),
        ("ten known screenshots", body(screenshots)),
    ]:
        has_images = len(message) > 1e6
        ours, plain = added(message, 100 if has_images else 1000, upstream, wave, nginx)
        (peer,) = added(message, 15, upstream, litellm)
        if has_images:
            target = verdict("LiteLLM / 20", ours <= peer / 20)
        elif len(message) > 1e5:
            target = ""
        else:
            target = verdict("2 x nginx, LiteLLM / 100", ours <= min(2 * plain, peer / 100))
        size = f"{len(message) / 1000:,.0f} kB"
        row(f"{name} ({size})", f"{ours:.2f}", f"{plain:.2f}", f"{peer:.0f}", target)


def memory(port: int, pid: int) -> None:
    def after(requests: int) -> float:
        for _ in range(requests):
            connection.milliseconds(message)
        return float(resident(pid) / 1e6)

    connection, message = Connection(port), body([])
    idle, early, late = after(1), after(999), after(9000)
    streams, held = [Connection(port) for _ in range(200)], body([], user="hold")
    for stream in streams:
        stream.socket.sendall(held)
    for stream in streams:
        stream.socket.recv(1, socket.MSG_PEEK)
    busy = after(0)
    for stream in streams:
        stream.receive()
    heading("wave's memory", "MB", "target")
    row("idle", f"{idle:.1f}", verdict("20", idle < 20))
    row("after 1,000 requests", f"{early:.1f}", "")
    row("after 10,000", f"{late:.1f}", verdict("1 more", late - early < 1))
    row("200 streams at once", f"{busy:.1f}", verdict("100", busy < 100))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        home, server = Path(scratch), Path(__file__).resolve().parent / "support/stream_server.py"
        upstream = int(first_line(stack.enter_context(running([sys.executable, str(server)], home))))
        wave, wave_pid = start_wave(stack, home, upstream)
        litellm, litellm_pid = start_litellm(stack, home, upstream)
        latency(upstream, wave, start_nginx(stack, home, upstream), litellm)
        print()
        memory(*start_wave(stack, home, upstream))
        ours, peer = resident(wave_pid) / 1e6, resident(litellm_pid) / 1e6
        row("after the first table", f"{ours:.1f} (LiteLLM: {peer:.0f})", "")


main()
