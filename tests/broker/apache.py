"""Apache Kafka as Java processes on loopback, for machines with no Docker."""

import base64
import hashlib
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import ExitStack
from pathlib import Path

POM = Path(__file__).with_name("pom.xml")
CACHE = Path(__file__).parents[2] / ".cache"
USER, PASSWORD = "filterd", "correct-horse-battery"

# A small heap and the quick compiler alone: these brokers are short-lived and share the cores.
_JVM = ["-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
_LOGGING = ["-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"]


class Unavailable(Exception):
    """This kind of broker cannot run here. The text says why."""


def jars():
    """The folder of Kafka's jars, fetched once for each version of the POM."""
    folder = CACHE / f"kafka-{hashlib.sha256(POM.read_bytes()).hexdigest()[:8]}"
    for program in ["java"] if folder.exists() else ["java", "mvn"]:
        if not shutil.which(program):
            raise Unavailable(f"{program} is not installed")
    if not folder.exists():
        CACHE.mkdir(exist_ok=True)
        # Renamed when whole, so that a broken download is never taken for the cache.
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            target = f"-DoutputDirectory={scratch}/jars"
            _run("mvn", "-B", "-q", "-f", POM, "dependency:copy-dependencies", target)
            if not folder.exists():
                Path(scratch, "jars").rename(folder)
    return folder


def _run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise Unavailable(f"{command[0]} failed: {(done.stdout + done.stderr)[-2000:]}")


def free_ports(count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.socket()) for _ in range(count)]
        for each in sockets:
            each.bind(("127.0.0.1", 0))
        return [each.getsockname()[1] for each in sockets]


class Node:
    """One process, both broker and controller. Its data outlives a kill."""

    def __init__(self, number, folder, ports):
        self.number = number
        self.folder = folder
        self.port, self.secure_port, self.controller_port = ports
        self.properties = folder / "server.properties"
        self.java = ["java", *_JVM, *_LOGGING, "-cp", f"{jars()}/*"]
        self.process = None

    def start(self):
        with (self.folder / "server.log").open("ab") as log:
            self.process = subprocess.Popen(
                [*self.java, "kafka.Kafka", self.properties], stdout=log, stderr=log
            )

    def wait_until_listening(self):
        deadline = time.monotonic() + 120
        while self.process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.1)
        raise Unavailable(
            f"Kafka did not start: {(self.folder / 'server.log').read_text()[-2000:]}"
        )

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()


class ApacheKafka:
    """A KRaft cluster. Each node has a plain listener, and one with TLS and SASL/SCRAM."""

    def __init__(self, folder, nodes=1):
        self.folder = folder
        self.certificate = folder / "broker.pem"
        ports = free_ports(3 * nodes)
        self.nodes = [Node(n, folder / f"node-{n}", ports[n::nodes]) for n in range(nodes)]
        self.address = ",".join(f"127.0.0.1:{node.port}" for node in self.nodes)
        self.secure_address = ",".join(f"127.0.0.1:{node.secure_port}" for node in self.nodes)

    def start(self):
        self._make_certificate()
        cluster_id = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        for node in self.nodes:
            node.folder.mkdir()
            lines = (f"{key}={value}\n" for key, value in self._properties(node).items())
            node.properties.write_text("".join(lines))
            _run(
                *node.java,
                *("kafka.tools.StorageTool", "format", f"--cluster-id={cluster_id}"),
                f"--config={node.properties}",
                f"--add-scram=SCRAM-SHA-256=[name={USER},password={PASSWORD}]",
            )
            node.start()
        for node in self.nodes:
            node.wait_until_listening()

    def close(self):
        for node in self.nodes:
            node.kill()

    def login(self, client_name, password=PASSWORD):
        """The daemon's settings for the secure listener."""
        if client_name == "kafka-python":
            names = ["ssl_cafile", "sasl_plain_username", "sasl_plain_password"]
        else:
            names = ["ssl_ca_location", "sasl_username", "sasl_password"]
        options = dict(zip(names, [str(self.certificate), USER, password], strict=True))
        options |= {"security_protocol": "SASL_SSL", "sasl_mechanism": "SCRAM-SHA-256"}
        return {"brokers": self.secure_address, "kafka": options}

    def _make_certificate(self):
        store = [
            "-keystore",
            self.folder / "broker.p12",
            "-storepass",
            PASSWORD,
            "-alias",
            "broker",
        ]
        subject = ["-dname", "CN=127.0.0.1", "-ext", "SAN=IP:127.0.0.1"]
        _run("keytool", "-genkeypair", "-keyalg", "EC", *subject, *store)
        _run("keytool", "-exportcert", "-rfc", "-file", self.certificate, *store)

    def _properties(self, node):
        copies = min(len(self.nodes), 3)
        listeners = f"PLAIN://127.0.0.1:{node.port},SECURE://127.0.0.1:{node.secure_port}"
        return {
            "process.roles": "broker,controller",
            "node.id": node.number,
            "log.dirs": (node.folder / "data").as_posix(),
            "controller.quorum.voters": ",".join(
                f"{each.number}@127.0.0.1:{each.controller_port}" for each in self.nodes
            ),
            "listeners": f"{listeners},CONTROLLER://127.0.0.1:{node.controller_port}",
            "advertised.listeners": listeners,
            "listener.security.protocol.map": (
                "PLAIN:PLAINTEXT,SECURE:SASL_SSL,CONTROLLER:PLAINTEXT"
            ),
            "controller.listener.names": "CONTROLLER",
            "inter.broker.listener.name": "PLAIN",
            "sasl.enabled.mechanisms": "SCRAM-SHA-256",
            "listener.name.secure.scram-sha-256.sasl.jaas.config": (
                "org.apache.kafka.common.security.scram.ScramLoginModule required;"
            ),
            "ssl.keystore.type": "PKCS12",
            "ssl.keystore.location": (self.folder / "broker.p12").as_posix(),
            "ssl.keystore.password": PASSWORD,
            "default.replication.factor": copies,
            "min.insync.replicas": copies // 2 + 1,
            "offsets.topic.replication.factor": copies,
            "offsets.topic.num.partitions": 1,
            "transaction.state.log.replication.factor": copies,
            "transaction.state.log.min.isr": copies // 2 + 1,
            "transaction.state.log.num.partitions": 1,
            "transaction.abort.timed.out.transaction.cleanup.interval.ms": 1000,
            # Permissions apply on the secure listener alone, and only to topics that have some.
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "allow.everyone.if.no.acl.found": "true",
            "super.users": "User:ANONYMOUS",
            "group.initial.rebalance.delay.ms": 0,
            "group.consumer.min.heartbeat.interval.ms": 200,
            "group.consumer.heartbeat.interval.ms": 200,
            "group.min.session.timeout.ms": 1000,
            # A killed node can register again only when its old session has run out.
            "broker.session.timeout.ms": 3000,
            "broker.heartbeat.interval.ms": 500,
            "log.cleaner.dedupe.buffer.size": 4 * 2**20,
        }
