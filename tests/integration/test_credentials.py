"""Every form of credentials, against the real kube-apiserver."""

import base64
import contextlib
import http.server
import json
import select
import socket
import threading

import pytest

from caller import WHO_AM_I, Caller, in_private_mounts
from unifabric_lab import Authority
from unifabric_lab.cluster import SERVER_NAME

EXEC_V1 = "client.authentication.k8s.io/v1"
UNTRUSTED = "the server's certificate is not trusted"


@pytest.fixture
def connect(lab, cluster, build):
    def connect(user=None, server=None, **options):
        return Caller(lab, build, cluster.write_kubeconfig(user, server), **options)

    return connect


def data(path):
    return base64.b64encode(path.read_bytes()).decode()


def test_tokens(lab, cluster, connect):
    assert connect().who() == "admin"
    file = lab.write("token", cluster.tokens["guest"] + "\n")
    assert connect({"token": "loses", "tokenFile": file}).who() == "guest"
    assert "does not accept our credentials" in connect({"token": "wrong"}).who()
    assert "system:anonymous" in connect({}).call("/api/v1/nodes")["problem"]


def test_a_refusal_counts_though_the_server_hangs_up_midway(connect):
    caller = connect({"token": "wrong"})
    assert caller.call(WHO_AM_I, "POST", {"large": "x" * 400_000})["status"] == 401


def test_client_certificates(cluster, connect):
    pair = cluster.ca.client("fabric:node:gpu-01")
    files = {"client-certificate": pair.certificate, "client-key": pair.key}
    assert connect(files).who() == "fabric:node:gpu-01"

    inline = {f"{key}-data": data(path) for key, path in files.items()}
    ca = {
        "certificate-authority": None,
        "certificate-authority-data": data(cluster.ca.certificate),
    }
    assert connect(inline, ca).who() == "fabric:node:gpu-01"


def test_impersonation(cluster, connect):
    user = {"as": "other", "as-uid": "7", "as-groups": ["a", "b"]}
    caller = connect({"token": cluster.tokens["admin"], **user})
    assert caller.call(WHO_AM_I, "POST", {})["json"]["status"]["userInfo"] == {
        "username": "other",
        "uid": "7",
        "groups": ["a", "b", "system:authenticated"],
    }


def test_the_name_in_the_certificate_is_verified(cluster, connect):
    by_name = {"server": f"https://localhost:{cluster.port}"}
    assert UNTRUSTED in connect(server=by_name).who()
    assert connect(server={**by_name, "tls-server-name": SERVER_NAME}).who() == "admin"
    assert UNTRUSTED in connect(server={"tls-server-name": "other.test"}).who()


def test_skipping_verification_is_logged(connect):
    no_ca = {"certificate-authority": None}
    assert UNTRUSTED in connect(server=no_ca).who()
    caller = connect(server={**no_ca, "insecure-skip-tls-verify": True})
    assert caller.who() == "admin"
    assert "insecure-skip-tls-verify is set" in caller.process.log()


def test_the_systems_cas_count_only_without_a_cluster_ca(lab, cluster, connect):
    store = lab.write("certs/ca-certificates.crt", cluster.ca.certificate.read_text())
    lab.run(["openssl", "rehash", store.parent])
    wrapper = in_private_mounts(f"mount --bind {store.parent} /etc/ssl/certs")

    def who(ca):
        return connect(server={"certificate-authority": ca}, wrapper=wrapper).who()

    assert who(None) == "admin"
    assert UNTRUSTED in who(Authority(lab).certificate)


@pytest.fixture
def proxy(cluster):
    """An HTTP proxy that tunnels to the cluster and nowhere else."""

    class Tunnel(http.server.BaseHTTPRequestHandler):
        def do_CONNECT(self):
            server.targets.append(self.path)
            if self.path != f"127.0.0.1:{cluster.port}":
                return self.send_error(403)
            with socket.create_connection(("127.0.0.1", cluster.port)) as far:
                self.send_response(200)
                self.end_headers()
                peer = {far: self.connection, self.connection: far}
                with contextlib.suppress(ConnectionError):
                    while True:
                        source = select.select(list(peer), [], [])[0][0]
                        if not (chunk := source.recv(65536)):
                            break
                        peer[source].sendall(chunk)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Tunnel) as server:
        server.targets = []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_only_the_kubeconfig_chooses_a_proxy(lab, cluster, connect, proxy):
    ambient = {name: proxy.url for name in ("https_proxy", "HTTPS_PROXY", "ALL_PROXY")}
    closed = f"https://127.0.0.1:{lab.free_port()}"
    assert connect(env=ambient).who() == "admin"
    assert "proxy-url" in connect(server={"server": closed}, env=ambient).who()
    assert proxy.targets == []

    through = {"proxy-url": proxy.url, "tls-server-name": SERVER_NAME}
    assert connect(server=through, env={"no_proxy": "*"}).who() == "admin"
    assert proxy.targets == [f"127.0.0.1:{cluster.port}"]
    refused = connect(server={**through, "server": closed})
    assert refused.who() == "the proxy answered with status 403"


def plugin(lab, script, **settings):
    path = lab.write(lab.unique("plugin"), f"#!/bin/bash\n{script}\n")
    path.chmod(0o700)
    return {"exec": {"apiVersion": EXEC_V1, "command": str(path), **settings}}


def write_answer(lab, **status):
    answer = {"kind": "ExecCredential", "apiVersion": EXEC_V1, "status": status}
    return lab.write("answer", json.dumps(answer))


def test_a_plugin_gets_its_settings_and_nothing_of_ours(lab, cluster, connect):
    answer = write_answer(lab, token=cluster.tokens["guest"])
    script = """echo "$KUBERNETES_EXEC_INFO" >>info; echo "$2,$OWN,$KEPT" >settings
        grep SigBlk /proc/self/status >blocked
        test -e /dev/fd/9 && exit 1; cat "$1" """
    user = plugin(
        lab,
        script,
        args=[answer, "a $b"],
        env=[{"name": "OWN", "value": "new"}],
        provideClusterInfo=True,
    )
    config = {"audience": "x", "port": 1, "text": "1", "list": [True]}
    extension = {"name": "client.authentication.k8s.io/exec", "extension": config}
    caller = connect(
        user,
        {"extensions": [extension]},
        env={"OWN": "old", "KEPT": "kept"},
        wrapper=["sh", "-c", 'exec "$@" 9</dev/null', "sh"],
    )

    assert [caller.who(), caller.who()] == ["guest", "guest"]
    assert (lab.dir / "settings").read_text() == "a $b,new,kept\n"
    assert int((lab.dir / "blocked").read_text().split()[1], 16) == 0
    (info,) = (lab.dir / "info").read_text().splitlines()
    spec = json.loads(info)["spec"]
    ca = base64.b64decode(spec["cluster"].pop("certificate-authority-data"))
    assert ca.strip() == cluster.ca.certificate.read_bytes().strip()
    assert spec == {
        "interactive": False,
        "cluster": {"server": cluster.url, "config": config},
    }


def test_a_plugins_certificate_is_replaced_when_it_expires(lab, cluster, connect):
    def issue(name):
        pair = cluster.ca.client(name)
        return write_answer(
            lab,
            clientCertificateData=pair.certificate.read_text(),
            clientKeyData=pair.key.read_text(),
            expirationTimestamp="2020-01-01T00:00:00Z",
        )

    caller = connect(plugin(lab, f"cat {issue('first')}"))
    assert caller.who() == "first"
    issue("second")
    lab.wait_for(lambda: caller.who() == "second", "the new certificate")


def test_a_plugin_that_fails_says_why(lab, connect):
    absent = {"command": "no-such-plugin", "installHint": "Ask your administrator."}
    assert connect(plugin(lab, "", **absent)).who() == (
        "credential plugin no-such-plugin: not found: Ask your administrator."
    )
    needy = plugin(lab, "", interactiveMode="Always")
    assert "there is no terminal" in connect(needy).who()

    stuck = connect(plugin(lab, "sleep 600"))
    assert "plugin did not answer" in stuck.call("/version", timeout=200)["problem"]
    stuck.close()


def test_a_rotated_ca_and_token_need_no_restart(lab, cluster, connect):
    ca = lab.write("ca.crt", Authority(lab).certificate.read_text())
    token = lab.write("token", "revoked")
    caller = connect({"tokenFile": token}, {"certificate-authority": ca})
    assert UNTRUSTED in caller.who()

    lab.write("ca.crt", cluster.ca.certificate.read_text())
    lab.wait_for(lambda: "Unauthorized" in caller.who(), "the new CA")
    lab.write("token", cluster.tokens["guest"])
    lab.wait_for(lambda: caller.who() == "guest", "the new token")


def test_in_a_pod(lab, cluster, build):
    account = "/var/run/secrets/kubernetes.io/serviceaccount"
    volume = lab.write("volume/ca.crt", cluster.ca.certificate.read_text()).parent
    lab.write("volume/token", "expired")
    caller = Caller(
        lab,
        build,
        env={
            "KUBERNETES_SERVICE_HOST": "127.0.0.1",
            "KUBERNETES_SERVICE_PORT": str(cluster.port),
        },
        wrapper=in_private_mounts(
            f"mount -t tmpfs none /var/run; mkdir -p {account};"
            f"mount --bind {volume} {account}"
        ),
    )
    assert "Unauthorized" in caller.who()

    lab.write("volume/token", cluster.service_account_token("hook"))
    name = "system:serviceaccount:unifabric:hook"
    lab.wait_for(lambda: caller.who() == name, "the kubelet's new token")


def test_the_cli_tells_a_bad_kubeconfig_from_a_refusal(lab, cluster):
    def nodes(user, server=None, status=0):
        path = cluster.write_kubeconfig(user, server)
        return lab.cli("nodes", "--kubeconfig", path, "-o", "json", status=status)

    answer = write_answer(lab, token=cluster.tokens["admin"])
    assert nodes(plugin(lab, f"cat {answer}")).json()["items"] == []
    assert "does not accept" in nodes({"token": "wrong"}, status=3).stderr
    stranger = {"certificate-authority": Authority(lab).certificate}
    assert UNTRUSTED in nodes(None, stranger, status=3).stderr

    one, other = cluster.ca.client("one"), cluster.ca.client("other")
    mixed = {"client-certificate": one.certificate, "client-key": other.key}
    assert "key does not belong to the certificate" in nodes(mixed, status=2).stderr
    both = {"insecure-skip-tls-verify": True}
    assert "both a CA and insecure" in nodes(None, both, status=2).stderr
