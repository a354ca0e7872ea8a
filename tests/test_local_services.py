"""scripts/services.py, on free ports."""

import os

import pytest
from redis import Redis

from support.servers import LocalRedis, unavailable  # isort: skip (it puts scripts/ on the path)

import services
from installs import Missing, redis_server


@pytest.fixture
def server(tmp_path):
    try:
        redis_server()
    except Missing as error:
        unavailable(error)
    server = LocalRedis(tmp_path)
    yield server
    server.kill()


def test_start_can_be_repeated_and_data_outlasts_a_stop(server):
    services.start(server)
    pid = services.running_pid(server)
    services.start(server)
    assert services.running_pid(server) == pid
    with Redis("127.0.0.1", server.port) as redis:
        assert redis.config_get("appendonly", "maxmemory-policy") == {
            "appendonly": "yes",
            "maxmemory-policy": "noeviction",
        }
        redis.set("kept", 1)
        services.stop(server)
        assert not server.answers()
        services.start(server)
        assert redis.get("kept") == b"1"


def test_a_stale_pid_file_names_no_server(server):
    (server.folder / "pid").write_text(str(os.getpid()), encoding="utf-8")
    assert services.running_pid(server) is None
