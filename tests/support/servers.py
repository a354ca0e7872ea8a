"""Real Kafka and Redis on free ports. tests/conftest.py makes the fixtures available to every test."""

import os
import sys
import uuid

import pytest

from pitchwire.streams.connection import KafkaServer, RedisServer, Servers

from .data import ROOT

sys.path.append(str(ROOT / "scripts"))

from installs import Missing
from local_servers import LocalKafka, LocalRedis, free_port

__all__ = ["LocalKafka", "LocalRedis", "environment", "free_port", "servers_on", "started", "unavailable"]


def unavailable(reason):
    """Skip the test, except under CI, where a skip would hide that it never runs."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(str(reason))


def started(server):
    """A fixture's body: the running server, killed afterwards."""
    try:
        server.start()
    except Missing as error:
        unavailable(error)
    yield server
    server.kill()


def servers_on(kafka, redis):
    """Settings for these two servers, in a namespace of their own."""
    return Servers(KafkaServer(kafka.address), RedisServer(redis.url), f"test-{uuid.uuid4().hex[:8]}")


def environment(servers):
    """The environment in which a `pitchwire` process uses these servers."""
    return {
        **{name: value for name, value in os.environ.items() if not name.startswith("PITCHWIRE_")},
        "PITCHWIRE_KAFKA": servers.kafka.address,
        "PITCHWIRE_REDIS": servers.redis.url,
        "PITCHWIRE_NAMESPACE": servers.namespace,
    }


@pytest.fixture(scope="session")
def kafka_server(tmp_path_factory):
    """Shared by the session. A test that stops it must start it again."""
    yield from started(LocalKafka(tmp_path_factory.mktemp("kafka")))


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    yield from started(LocalRedis(tmp_path_factory.mktemp("redis")))


@pytest.fixture
def own_redis(tmp_path):
    """A Redis for one test to stop, kill or roll back."""
    yield from started(LocalRedis(tmp_path / "redis"))


@pytest.fixture
def servers(kafka_server, redis_server):
    return servers_on(kafka_server, redis_server)
