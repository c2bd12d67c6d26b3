"""A stand-in model server that answers in 200 chunks, and a client that times it.

The server runs as a process of its own, so that it and the client do not share a lock. It answers
in one write, so that the time is the proxy's and not the scheduler's. For the user `hold` it waits
two seconds in the middle.
"""

import json
import socket
import socketserver
import time
from typing import Any

END = b"0\r\n\r\n"
HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"


def chunk(data: str) -> bytes:
    event = f"data: {data}\n\n".encode()
    return b"%x\r\n%s\r\n" % (len(event), event)


def delta(content: dict[str, str], finish: str | None = None) -> bytes:
    choice = {"index": 0, "delta": content, "finish_reason": finish}
    head = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "text-model"}
    return chunk(json.dumps({**head, "choices": [choice]}))


WORDS = [delta({"content": f"word{number} "}) for number in range(198)]
PIECES = [HEAD, *WORDS, delta({}, "stop"), chunk("[DONE]") + END]
ANSWER = b"".join(PIECES)


class Handler(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self) -> None:
        length = 0
        while line := self.rfile.readline():
            if line.lower().startswith(b"content-length:"):
                length = int(line[15:])
            elif line == b"\r\n":
                sent = 0
                if b'"hold"' in self.rfile.read(length)[-200:]:
                    sent = self.request.send(ANSWER[: len(ANSWER) // 2])
                    time.sleep(2)
                self.request.sendall(ANSWER[sent:])


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 512


def request(body: dict[str, Any], key: str) -> bytes:
    data = json.dumps(body).encode()
    head = (
        f"POST /v1/chat/completions HTTP/1.1\r\nhost: 127.0.0.1\r\nauthorization: Bearer {key}\r\n"
        f"content-type: application/json\r\ncontent-length: {len(data)}\r\n\r\n"
    )
    return head.encode() + data


class Connection:
    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=60)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def receive(self) -> None:
        answer = bytearray()
        while not answer.endswith(END):
            piece = self.socket.recv(1 << 17)
            answer += piece
            if not piece or not answer.startswith(b"HTTP/1.1 200"):
                raise SystemExit(f"bad answer: {bytes(answer[:400])!r}")
        if answer.count(b"data: ") < 199:
            raise SystemExit("an answer lost chunks")

    def milliseconds(self, message: bytes) -> float:
        start = time.perf_counter()
        self.socket.sendall(message)
        self.receive()
        return (time.perf_counter() - start) * 1000


if __name__ == "__main__":
    with Server(("127.0.0.1", 0), Handler) as server:
        print(server.server_address[1], flush=True)
        server.serve_forever()
