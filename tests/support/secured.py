"""A real Kafka and a real Redis that ask for TLS and a sign-in, with certificates from a throwaway authority."""

import trustme
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, load_pem_private_key

from .servers import LocalKafka, LocalRedis, free_port

USER, KAFKA_PASSWORD, REDIS_PASSWORD = "analyst", "kafka-s3cret-9f2", "redis-s3cret/7@d"


class Certificates:
    def __init__(self, folder):
        authority = trustme.CA()
        self.ca, self.server, self.client = (folder / f"{name}.pem" for name in ("ca", "server", "client"))
        authority.cert_pem.write_to_path(self.ca)
        for path, name in ((self.server, "127.0.0.1"), (self.client, "analyst.test")):
            issued = authority.issue_cert(name)
            key = load_pem_private_key(issued.private_key_pem.bytes(), None)
            pkcs8 = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())  # the one form Java reads
            path.write_bytes(pkcs8 + issued.cert_chain_pems[0].bytes())


class SecuredKafka(LocalKafka):
    """`sasl_address` takes PLAIN and SCRAM over TLS. `mutual_address` takes a client certificate."""

    def __init__(self, folder, certificates):
        scram = [f"--add-scram=SCRAM-SHA-{bits}=[name={USER},password={KAFKA_PASSWORD}]" for bits in (256, 512)]
        super().__init__(folder, format_options=scram)
        self.sasl_address, self.mutual_address = (f"127.0.0.1:{free_port()}" for _ in range(2))
        login, listener = "org.apache.kafka.common.security", "listener.name.sasl_ssl"
        self.config["listeners"] += f",SASL_SSL://{self.sasl_address},SSL://{self.mutual_address}"
        self.config |= {
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL",
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": certificates.server,
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": certificates.ca,
            "listener.name.ssl.ssl.client.auth": "required",
            "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
            f"{listener}.plain.sasl.jaas.config": (
                f'{login}.plain.PlainLoginModule required user_{USER}="{KAFKA_PASSWORD}";'
            ),
            f"{listener}.scram-sha-256.sasl.jaas.config": f"{login}.scram.ScramLoginModule required;",
            f"{listener}.scram-sha-512.sasl.jaas.config": f"{login}.scram.ScramLoginModule required;",
        }


class SecuredRedis(LocalRedis):
    """Asks for its password at `url`, and also over TLS at `tls_url`."""

    def __init__(self, folder, certificates):
        port = free_port()
        tls = ["--tls-port", port, "--tls-cert-file", certificates.server, "--tls-key-file", certificates.server]
        options = [*tls, "--tls-auth-clients", "no", "--requirepass", REDIS_PASSWORD]
        super().__init__(folder, options=[str(option) for option in options])
        self.tls_url = f"rediss://127.0.0.1:{port}"
