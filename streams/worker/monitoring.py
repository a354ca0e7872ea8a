"""Health, readiness and metrics over HTTP, from a thread that answers even while the worker does not."""

import errno
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest

from ...models.errors import PitchwireError

DEFAULT_PORTS = (*range(9464, 9480), 0)
"""The first that is free, so that several workers on one host need no options."""

Probe = Callable[[], str | None]
"""Returns what is wrong, if anything."""


@contextmanager
def monitoring(host: str, port: int | None, registry: CollectorRegistry, probes: Mapping[str, Probe]) -> Iterator[str]:
    """Serve /metrics and each probe at its path. Gives the address."""

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                self._reply(HTTPStatus.OK, generate_latest(registry), CONTENT_TYPE_LATEST)
            elif path not in probes:
                self._reply(HTTPStatus.NOT_FOUND, f"try /metrics, {', '.join(probes)}\n".encode())
            elif fault := probes[path]():
                self._reply(HTTPStatus.SERVICE_UNAVAILABLE, f"{fault}\n".encode())
            else:
                self._reply(HTTPStatus.OK, b"ok\n")

        def log_message(self, format: str, *args: object) -> None:
            """Probes come every few seconds and would bury the log."""

        def _reply(self, status: HTTPStatus, body: bytes, kind: str = "text/plain; charset=utf-8") -> None:
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with _listen(host, port, Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.2,), name="monitoring", daemon=True).start()
        try:
            yield f"http://{host}:{server.server_port}"
        finally:
            server.shutdown()


def _listen(host: str, port: int | None, handler: type[BaseHTTPRequestHandler]) -> ThreadingHTTPServer:
    for candidate in DEFAULT_PORTS if port is None else (port,):
        try:
            return ThreadingHTTPServer((host, candidate), handler)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise PitchwireError(f"cannot listen on {host}:{candidate}: {error.strerror}") from error
    raise PitchwireError(f"port {port} is in use; choose another with --metrics-port")
