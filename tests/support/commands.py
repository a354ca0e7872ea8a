"""The `pitchwire` command as a process, as a user runs it."""

import os
import re
import signal
import subprocess
import sys
import time
import uuid

from pitchwire.streams.readers.cdf_writer import encode_lines

PATIENCE_S = 120


class Command:
    """Starts at once, with a pipe to its input. It is killed on leaving the `with` block."""

    def __init__(self, folder, *arguments, env=None, program=(sys.executable, "-m", "pitchwire")):
        self._path = folder / f"output-{uuid.uuid4().hex[:6]}.txt"
        env = env or {name: value for name, value in os.environ.items() if not name.startswith("PITCHWIRE_")}
        with self._path.open("wb") as output:
            self.process = subprocess.Popen(
                [*program, *map(str, arguments)],
                cwd=folder,
                env=env,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    @property
    def output(self):
        """Standard output and standard error together."""
        return self._path.read_text(encoding="utf-8")

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def wait_for(self, pattern):
        eventually(lambda: re.search(pattern, self.output) or self.process.poll() is not None)
        found = re.search(pattern, self.output)
        assert found, f"no {pattern!r} in:\n{self.output}"
        return found

    def dashboard(self):
        return self.wait_for(r"Dashboard: (http://[^/]+/)")[1]

    def finish(self, data=b"", status=0):
        """End the input, and return the output once the command has exited with this status."""
        self.process.communicate(data, PATIENCE_S)
        assert self.process.returncode == status, self.output
        assert "Traceback" not in self.output, self.output
        return self.output

    def interrupt(self, status):
        self.process.send_signal(signal.SIGINT)
        self.process.wait(PATIENCE_S)
        assert (self.process.returncode, "Traceback" in self.output) == (status, False), self.output
        return self.output


def run(folder, *arguments, data=b"", status=0, **options):
    with Command(folder, *arguments, **options) as command:
        return command.finish(data, status)


def eventually(condition, pause_s=0.05):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(pause_s)


def cdf_lines(match, frames):
    return b"".join(encode_lines(match, frames))
