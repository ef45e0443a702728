"""Who may use /api/v1/, and the Secret that opens it."""

import base64
import http.client
import json
import ssl

import pytest
from roce import Site

from unifabric_lab import ApiError
from unifabric_lab.host import METRICS_PORT
from unifabric_lab.identities import user_of
from unifabric_lab.pki import Authority

SECRET = "unifabric-endpoint"
ADDRESS = "10.9.0.1"
EVENTS = "/api/v1/events"


def ask(host, path, address=ADDRESS, trust=None, **headers):
    """Return the status and the body, or None twice. With 'trust' it uses TLS."""

    def inside():
        connection = http.client.HTTPConnection(address, METRICS_PORT, timeout=30)
        try:
            connection.connect()
            if trust:
                context = ssl.create_default_context(cafile=trust.certificate)
                connection.sock = context.wrap_socket(
                    connection.sock, server_hostname=SECRET
                )
            connection.request("GET", path, headers=headers)
            reply = connection.getresponse()
            return reply.status, reply.read().decode()
        except (ConnectionError, ssl.SSLError):
            return None, None
        finally:
            connection.close()

    return host.namespace.call(inside)


def data_of(token, authority=None):
    values = {"token": token.encode()}
    if authority:
        pair = authority.server(f"DNS:{SECRET}")
        values["tls.crt"] = pair.certificate.read_bytes()
        values["tls.key"] = pair.key.read_bytes()
    return {key: base64.b64encode(value).decode() for key, value in values.items()}


def test_a_secret_opens_the_api_and_is_followed(lab, cluster):
    def status(trust, token):
        return ask(host, EVENTS, trust=trust, Authorization=f"Bearer {token}")[0]

    def published():
        return cluster.get("fabricnodes", host.name)["status"].get("endpoint")

    host = Site(lab, cluster).node("gpu-1")
    host.roce("ens1", address=f"{ADDRESS}/24").plug()
    first, second = Authority(lab), Authority(lab)
    old, new = "o" * 32, "n" * 32
    hook = host.start_hook(cluster, {"metrics": {"address": "", "secretName": SECRET}})

    # No role has the right by default, and the rest does not wait for it.
    hook.wait_for_log("reading secrets: ")
    lab.expect(lambda: ask(host, "/readyz")[0], 200)
    lab.expect(published, f"https://gpu-1:{METRICS_PORT}")
    code, body = ask(host, EVENTS)
    assert code == 403 and "metrics.secretName" in json.loads(body)["error"]
    assert ask(host, EVENTS, "127.0.0.1") == (200, '{"items":[]}\n')
    assert ask(host, EVENTS, "127.0.0.1", Host="rebound.test")[0] == 403

    cluster.create(
        "rolebindings",
        SECRET,
        roleRef={"kind": "Role", "name": SECRET},
        subjects=[{"kind": "User", "name": user_of("hook", host.name)[0]}],
    )
    hook.wait_for_log(f"the Secret {SECRET}: it does not exist", timeout=60)
    cluster.create("secrets", SECRET, data=data_of(old, first))
    lab.expect(status, 200, first, old)
    assert (status(first, new), status(None, old)) == (401, 403)
    for trust in first, None:
        assert "unifabric_build_info" in ask(host, "/metrics", trust=trust)[1]
        assert ask(host, "/healthz", trust=trust) == (200, "ok\n")

    cluster.create("secrets", f"{SECRET}-client", data=data_of(old))
    assert cluster.client("operator").get("secrets", f"{SECRET}-client")
    for client, name in (
        (cluster.client("operator"), SECRET),
        (cluster.client("hook", host.name), f"{SECRET}-client"),
    ):
        with pytest.raises(ApiError, match="403"):
            client.list("secrets", fieldSelector=f"metadata.name={name}")

    cluster.patch("secrets", SECRET, {"data": data_of(new, second)})
    lab.expect(status, 200, second, new)
    assert (status(second, old), status(first, new)) == (401, None)

    cluster.patch("secrets", SECRET, {"data": data_of("short")})
    hook.wait_for_log("the token must have at least 16 characters")
    assert status(second, new) == status(second, "short") == 403
    cluster.delete("secrets", SECRET)
    lab.expect(status, None, second, new)

    host.write_config(cluster, {"metrics": {"address": ""}})
    lab.expect(published, None)
    assert hook.log().count("reading secrets: ") == 1
    assert old not in hook.log() and new not in hook.log()
