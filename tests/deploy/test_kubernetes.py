"""The manifests, given to a real API server. It has no nodes, so no pod starts."""

import json
import os
import shutil
import subprocess
from functools import partial
from unittest.mock import patch

import pytest

from filterd.policy.rules.rulebook import read_rulebook
from filterd.settings import load_settings
from tests.broker.apache import free_ports
from tests.broker.topics import eventually
from tests.deploy.tools import DEPLOY, program, run, running

MANIFESTS = DEPLOY / "kubernetes"
# Their schemas belong to KEDA and the Prometheus Operator, so here they take any fields.
CUSTOM_KINDS = {"ScaledObject": "keda.sh/v1alpha1", "PodMonitor": "monitoring.coreos.com/v1"}


def definition(kind, api_version):
    group, version = api_version.split("/")
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.lower()}s.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": f"{kind.lower()}s"},
            "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
        },
    }


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    """For a namespace with the strictest Pod Security level, where a warning is an error."""
    folder = tmp_path_factory.mktemp("kubernetes")
    store, peer, api = (f"127.0.0.1:{port}" for port in free_ports(3))
    etcd = [
        *(program("etcd"), "--data-dir=etcd", f"--listen-peer-urls=http://{peer}"),
        *(f"--listen-client-urls=http://{store}", f"--advertise-client-urls=http://{store}"),
    ]
    server = [
        *(program("kube-apiserver"), f"--etcd-servers=http://{store}", "--cert-dir=."),
        *("--bind-address=127.0.0.1", f"--secure-port={api.partition(':')[2]}"),
        *("--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none"),
        *("--token-auth-file=tokens", "--service-account-issuer=test"),
        *("--service-account-key-file=key", "--service-account-signing-key-file=key"),
    ]
    client = [
        *(program("kubectl"), f"--kubeconfig={os.devnull}", f"--cache-dir={folder}"),
        *(f"--server=https://{api}", "--token=test", "--warnings-as-errors"),
        f"--certificate-authority={folder}/apiserver.crt",
    ]
    (folder / "tokens").write_text("test,test,test,system:masters\n")
    run(program("openssl"), "genrsa", "-out", folder / "key")
    with running(*etcd, cwd=folder), running(*server, cwd=folder):
        ready = partial(subprocess.run, [*client, "get", "--raw=/readyz"], capture_output=True)
        eventually(lambda: ready().returncode == 0, pause=0.5)
        for custom in CUSTOM_KINDS.items():
            run(*client, "create", "--filename=-", input=json.dumps(definition(*custom)))
        run(*client, "wait", "--for=condition=Established", "crd", "--all")
        run(*client, "label", "namespace/default", "pod-security.kubernetes.io/warn=restricted")
        yield partial(run, *client)


@pytest.fixture(scope="module")
def applied(kubectl):
    """Each kind's objects, as the server holds them."""
    done = kubectl("apply", "--validate=strict", "--output=json", "--kustomize", MANIFESTS)
    kinds = {}
    for item in json.loads(done.stdout)["items"]:
        kinds.setdefault(item["kind"], []).append(item)
    return kinds


@pytest.fixture(scope="module")
def pod(applied):
    return applied["Deployment"][0]["spec"]["template"]


@pytest.fixture(scope="module")
def settings(applied, pod):
    name = pod["spec"]["containers"][0]["envFrom"][0]["configMapRef"]["name"]
    [variables] = (
        each["data"] for each in applied["ConfigMap"] if each["metadata"]["name"] == name
    )
    with patch.dict(os.environ, variables, clear=True):
        return load_settings()


def test_all_that_selects_pods_selects_ours(applied, pod):
    assert applied["Service"][0]["spec"]["selector"] == pod["metadata"]["labels"]
    for kind in ("PodDisruptionBudget", "PodMonitor"):
        assert applied[kind][0]["spec"]["selector"]["matchLabels"] == pod["metadata"]["labels"]


def test_the_scaler_watches_the_group_that_the_pods_are_in(applied, settings):
    trigger = applied["ScaledObject"][0]["spec"]["triggers"][0]["metadata"]
    watched = trigger["bootstrapServers"], trigger["topic"], trigger["consumerGroup"]
    assert watched == (settings.brokers, settings.input_topic, settings.group)


def test_a_pod_has_time_for_its_last_commit(pod, settings):
    _, pause = pod["spec"]["containers"][0]["lifecycle"]["preStop"]["exec"]["command"]
    assert pod["spec"]["terminationGracePeriodSeconds"] > int(pause) + settings.stop_timeout


def test_the_rules_start_empty():
    assert not read_rulebook(MANIFESTS / "rules.toml").rules


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("livenessProbe", "livelinessProbe", "unknown field"),
        ("runAsNonRoot: true", "runAsNonRoot: false", "violate PodSecurity"),
    ],
)
def test_the_server_would_notice_a_mistake(kubectl, tmp_path, right, wrong, complaint):
    file = shutil.copytree(MANIFESTS, tmp_path / "wrong") / "deployment.yaml"
    file.write_text(file.read_text().replace(right, wrong))
    with pytest.raises(AssertionError, match=complaint):
        kubectl("apply", "--validate=strict", "--dry-run=server", "--kustomize", file.parent)
