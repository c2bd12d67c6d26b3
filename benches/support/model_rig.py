"""What the suites that need a model share: a stand-in server, and a measure of a process tree."""

import json
import os
import socketserver
import ssl
import subprocess
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

Command = Sequence[object]

CHUNK = {
    "choices": [{"index": 0, "delta": {"role": "assistant", "content": "A page."}, "finish_reason": "stop"}],
    "usage": {"prompt_tokens": 1000, "completion_tokens": 3, "total_tokens": 1003},
}
BODY = f"data: {json.dumps(CHUNK)}\n\ndata: [DONE]\n\n"
ANSWER = f"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ncontent-length: {len(BODY)}\r\n\r\n{BODY}".encode()


class Server(socketserver.ThreadingTCPServer):
    """Answers every request on loopback after `delay` seconds, and keeps the last one.

    Given a folder to keep a new certificate in, it speaks HTTPS.
    """

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, delay: float, certificate_folder: Path | None = None) -> None:
        super().__init__(("127.0.0.1", 0), Connection)
        self.delay, self.count, self.last, self.arrived = delay, 0, b"", 0.0
        self.counting = threading.Lock()
        self.certificate = certificate_folder and self.secure(certificate_folder)
        self.url = f"{'https' if self.certificate else 'http'}://127.0.0.1:{self.server_address[1]}/v1"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def secure(self, folder: Path) -> Path:
        certificate, key = folder / "certificate.pem", folder / "key.pem"
        request = "openssl req -x509 -nodes -days 1 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=stand-in"
        extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
        seconds([*request.split(), *extensions.split(), "-out", certificate, "-keyout", key])
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        return certificate

    def environment(self, home: Path | str) -> dict[str, str]:
        trust = {"SSL_CERT_FILE": str(self.certificate)} if self.certificate else {}
        model = {"WAVE_BASE_URL": self.url, "WAVE_MODEL": "stand-in"}
        return {"PATH": os.environ["PATH"], "HOME": str(home), **model, **trust}


class Connection(socketserver.StreamRequestHandler):
    server: Server
    disable_nagle_algorithm = True

    def handle(self) -> None:
        try:
            while (length := self.read_head()) is not None:
                body = self.rfile.read(length)
                with self.server.counting:
                    self.server.count += 1
                    self.server.last, self.server.arrived = body, time.perf_counter()
                time.sleep(self.server.delay)
                self.wfile.write(ANSWER)
        except OSError:
            pass

    def read_head(self) -> int | None:
        """The length of the next request's body, unless the client has left."""
        length = None
        while line := self.rfile.readline().strip().lower():
            if line.startswith(b"content-length:"):
                length = int(line.partition(b":")[2])
        return length


def start(command: Command, **options: Any) -> subprocess.Popen[bytes]:
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    settings: dict[str, Any] = {**quiet, **options}
    return subprocess.Popen([str(word) for word in command], **settings)


def seconds(command: Command, **options: Any) -> float:
    began = time.perf_counter()
    if start(command, **options).wait():
        raise SystemExit(f"failed: {command[:3]}")
    return time.perf_counter() - began


def peak_megabytes(command: Command, interval: float, **options: Any) -> float:
    """The largest sum of resident memory over the process and all under it, sampled (Linux)."""
    process, peak = start(command, **options), 0
    while process.poll() is None:
        peak = max(peak, resident(process.pid))
        time.sleep(interval)
    if process.returncode:
        raise SystemExit(f"failed: {command[:3]}")
    return peak / 1e6


def resident(pid: int | str) -> int:
    try:
        folder = Path(f"/proc/{pid}")
        # Between spawn and exec, a child shows its parent's memory as its own.
        name = (folder / "cmdline").read_bytes()
        own = int((folder / "statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        children = [child for task in (folder / "task").iterdir() for child in (task / "children").read_text().split()]
        return own + sum(resident(child) for child in children if Path(f"/proc/{child}/cmdline").read_bytes() != name)
    except OSError:
        return 0


def crops(folder: Path, sources: Sequence[Path], count: int, width: int, height: int) -> list[Path]:
    """`count` distinct images, cut from the sources at different offsets."""

    def crop(index: int) -> Path:
        path, offset = folder / f"{index:05}.png", index // len(sources)
        if not path.exists():
            seconds(["vips", "crop", sources[index % len(sources)], path, offset, offset, width, height])
        return path

    folder.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(crop, range(count)))
