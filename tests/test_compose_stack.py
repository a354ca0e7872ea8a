"""docker-compose.yml, checked as a file and then run with no Docker: the same settings and commands, natively."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
import yaml

from pitchwire.streams import write_cdf
from support.commands import Command, eventually
from support.data import ROOT
from support.servers import LocalKafka, LocalRedis, free_port, started
from support.synthetic import synthetic_match

TEXT = (ROOT / "docker-compose.yml").read_text(encoding="utf-8")
SERVICES = yaml.safe_load(TEXT)["services"]


def test_ports_are_on_loopback_data_is_in_volumes_and_what_keeps_running_is_checked():
    assert all(port.startswith("127.0.0.1:") for service in SERVICES.values() for port in service.get("ports", []))
    assert {name for name, service in SERVICES.items() if "healthcheck" in service} == SERVICES.keys() - {"replay"}
    assert SERVICES["kafka"]["volumes"] == [f"kafka:{SERVICES['kafka']['environment']['KAFKA_LOG_DIRS']}"]
    assert SERVICES["redis"]["volumes"] == ["redis:/data"]


def test_compose_accepts_the_file():
    for compose in (["docker-compose"], ["docker", "compose"]):
        if shutil.which(compose[0]) and subprocess.run([*compose, "version"], capture_output=True).returncode == 0:
            subprocess.run([*compose, "config", "--quiet"], cwd=ROOT, check=True)
            return
    pytest.skip("needs Docker Compose, though not an engine")


@pytest.fixture
def native(tmp_path):
    """The services, with every address moved to a free port of this machine's loopback."""
    ports = {port: free_port() for port in ("9092", "19092", "19093", "6379", "9464", "8000")}
    text = re.sub(rf"\b({'|'.join(ports)})\b", lambda found: str(ports[found[0]]), TEXT)
    text = re.sub(r"(?<=//)(?=:)|(?<![\w/])(kafka|redis)(?=:\d{5})|(?<=//)(kafka|redis)|0\.0\.0\.0", "127.0.0.1", text)
    text = re.sub(r"\$\{\w+:-(.*?)\}", r'"\1"', text).replace("$$", "$").replace("/var/lib/kafka", str(tmp_path))
    return yaml.safe_load(text)["services"], ports


@pytest.fixture
def kafka(native, tmp_path):
    services, ports = native
    server = LocalKafka(tmp_path, ports["9092"])
    settings = services["kafka"]["environment"].items()
    server.config = {name.removeprefix("KAFKA_").lower().replace("_", "."): value for name, value in settings}
    yield from started(server)


@pytest.fixture
def redis(native, tmp_path):
    services, ports = native
    yield from started(LocalRedis(tmp_path / "redis", ports["6379"], services["redis"]["command"][1:]))


@pytest.mark.usefixtures("kafka", "redis")
def test_the_services_commands_carry_a_match_to_a_dashboard_that_needs_its_token(native, tmp_path):
    services, ports = native
    write_cdf(*synthetic_match(seconds=10), tmp_path / "demo")  # as the Dockerfile does, with a shorter match
    (tmp_path / "state").mkdir()
    path = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}

    def up(name):
        return Command(tmp_path, program=services[name]["command"], env=path | services[name]["environment"])

    def healthy(name):
        return subprocess.run(services[name]["healthcheck"]["test"][1:], env=path, capture_output=True).returncode == 0

    with ExitStack() as running:
        _, serve = (running.enter_context(up(name)) for name in ("worker", "serve"))
        eventually(lambda: healthy("worker") and healthy("serve"), pause_s=1)
        running.enter_context(up("replay")).finish()

        token, url = (
            (tmp_path / "state/token").read_text().strip(),
            f"http://127.0.0.1:{ports['8000']}/api/matches/demo",
        )
        signed_in = {"headers": {"Authorization": f"Bearer {token}"}, "trust_env": False}
        assert httpx.get(url, trust_env=False).status_code == 401
        eventually(lambda: '"ended"' in httpx.get(url, **signed_in).text, pause_s=0.5)
        assert len(token) >= 20
        assert token not in serve.output
