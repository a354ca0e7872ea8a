"""TLS and sign-in against the real servers, and what each way of getting them wrong says."""

import logging
from dataclasses import replace
from urllib.parse import quote

import pytest
from click.testing import CliRunner

from pitchwire.service.cli import main
from pitchwire.streams import read_match, wire, write_cdf
from pitchwire.streams.connection import KafkaServer, RedisServer, Servers, ServerUnavailable
from pitchwire.streams.producer import KafkaSender
from support.commands import run
from support.match_day import run_engine
from support.secured import KAFKA_PASSWORD, REDIS_PASSWORD, USER, Certificates, SecuredKafka, SecuredRedis
from support.servers import environment, started
from support.synthetic import synthetic_match
from support.workers import WorkerProcess, committed_records, until

pytestmark = pytest.mark.xdist_group("secured-servers")


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    return Certificates(tmp_path_factory.mktemp("certificates"))


@pytest.fixture(scope="module")
def kafka(tmp_path_factory, certificates):
    yield from started(SecuredKafka(tmp_path_factory.mktemp("secured-kafka"), certificates))


@pytest.fixture(scope="module")
def redis(tmp_path_factory, certificates):
    yield from started(SecuredRedis(tmp_path_factory.mktemp("secured-redis"), certificates))


@pytest.fixture
def signed_in(kafka, certificates):
    return KafkaServer(kafka.sasl_address, True, certificates.ca, user=USER, password=KAFKA_PASSWORD)


async def test_a_match_goes_through_secured_servers_and_no_log_has_a_secret(signed_in, redis, certificates, tmp_path):
    url = redis.tls_url.replace("//", f"//:{quote(REDIS_PASSWORD, safe='')}@")
    servers = Servers(signed_in, RedisServer(url), "secured")
    secrets = {
        "PITCHWIRE_KAFKA_CA": str(certificates.ca),
        "PITCHWIRE_KAFKA_USER": USER,
        "PITCHWIRE_KAFKA_SASL": "SCRAM-SHA-512",
        "PITCHWIRE_KAFKA_PASSWORD": KAFKA_PASSWORD,
        "PITCHWIRE_REDIS_CA": str(certificates.ca),
    }
    env, tracking = environment(servers) | secrets, write_cdf(*synthetic_match(seconds=60, match_id="m"), tmp_path)
    expected = run_engine(*read_match(tracking)).events

    async def all_published():
        return len(await committed_records(servers, servers.events_topic)) == len(expected)

    with WorkerProcess(servers, tmp_path, env=secrets) as worker:
        output = run(tmp_path, "replay", tracking, "--speed", "max", env=env)
        output += run(tmp_path, "export", "m", "--out", "out", "--wait", env=env)
        await until(all_published)
        assert await worker.stop() == 0
    assert len((tmp_path / "out/events.jsonl").read_bytes().splitlines()) == len(expected)
    assert "s3cret" not in output + worker.log + repr(servers)


@pytest.mark.parametrize("way", ["PLAIN", "SCRAM-SHA-256", "certificate"])
async def test_every_other_way_into_kafka_works_and_stays_out_of_debug_logs(
    kafka, certificates, signed_in, way, caplog
):
    mutual = KafkaServer(kafka.mutual_address, True, certificates.ca, certificates.client)
    caplog.set_level(logging.DEBUG)
    async with KafkaSender(Servers(mutual if way == "certificate" else replace(signed_in, mechanism=way))) as sender:
        [record] = await sender.send(wire.Forget("m"))
    assert record.offset >= 0
    assert "s3cret" not in caplog.text


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        ({"password": "wrong-s3cret"}, "refused the sign-in"),
        ({"password": "wrong-s3cret", "mechanism": "SCRAM-SHA-256"}, "refused the sign-in"),
        ({"ca": None}, "check --kafka-ca"),
        ({"user": None}, "--kafka-user"),
        ({"user": None, "tls": False}, "--kafka-tls"),
    ],
)
async def test_a_wrong_kafka_setting_is_named(signed_in, mistake, advice):
    with pytest.raises(ServerUnavailable, match=advice) as refusal:
        await Servers(replace(signed_in, **mistake)).create_topics()
    assert "s3cret" not in str(refusal.value)


async def test_a_wrong_redis_setting_is_named(redis, certificates):
    async with RedisServer(redis.url, REDIS_PASSWORD).connect() as client:
        assert await client.ping()
    for server, advice in [
        (RedisServer(redis.url), "refused the sign-in"),
        (RedisServer(redis.url.replace("//", "//:wrong-s3cret@")), "refused the sign-in"),
        (RedisServer(redis.tls_url, REDIS_PASSWORD), "check --redis-ca"),
        (RedisServer(redis.tls_url.replace("rediss", "redis"), REDIS_PASSWORD), "rediss://"),
    ]:
        with pytest.raises(ServerUnavailable, match=advice) as refusal:
            async with server.connect():
                pass
        assert "s3cret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("--redis", "redis://:12/s3cret@127.0.0.1:1"),
        ("--redis", "redis://user:s3cret"),
        ("--redis", "s3cret@127.0.0.1:1"),
        ("--redis", "redis://127.0.0.1:1?passwd=s3cret"),
        ("--kafka", "user:s3cret@127.0.0.1:1"),
        ("--kafka", "127.0.0.1"),
        ("--kafka-user", USER),
        ("--namespace", "a:b"),
    ],
)
def test_a_malformed_setting_is_refused_without_being_repeated(option, value):
    result = CliRunner().invoke(main, ["forget", "m", "--kafka", "127.0.0.1:1", option, value])
    assert result.exit_code == 2
    assert option in result.output
    assert "s3cret" not in result.output


def test_help_shows_no_secret_from_the_environment():
    result = CliRunner().invoke(main, ["forget", "--help"], env={"PITCHWIRE_REDIS": "redis://:s3cret@127.0.0.1:1"})
    assert "--redis" in result.output
    assert "s3cret" not in result.output
