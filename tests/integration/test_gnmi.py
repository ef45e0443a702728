"""One hook, and switches that answer gNMI in every good and bad way.

The tests share the hook, so that the slow timeouts pass while the others run.
"""

import dataclasses
import http.server
import json
import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from switches import SPINE, SPINE_PEER, Site, server

from unifabric_lab import Authority, Lab
from unifabric_lab.gnmi_schema import encode
from unifabric_lab.gnmi_vendors import VENDORS, Neighbor, Port, Refusal, Sonic

UNIMPLEMENTED = Refusal("UNIMPLEMENTED", "not here")
PASSWORD = "correct horse: battery"


@pytest.fixture(scope="module")
def lab():
    with Lab() as lab:
        yield lab


@pytest.fixture(scope="module")
def site(lab, control_plane):
    control_plane.reset()
    site = Site(lab, control_plane)
    site.ca = Authority(lab)
    site.pair = site.ca.server("IP:127.0.0.1")
    site.login = {"username": "admin\r\n", "password": f"{PASSWORD}\n"}
    site.write_secret("login", {"ca.crt": site.ca.certificate, **site.login})
    proxy = f"http://127.0.0.1:{lab.free_port()}"
    site.hook = site.start_hook(env={"http_proxy": proxy, "ALL_PROXY": proxy})
    site.audit = control_plane.audit()

    # It takes connections, and never reads from them.
    hanging = socket.create_server(("127.0.0.1", 0))
    lab.defer(hanging.close)
    port = hanging.getsockname()[1]
    site.add("hanging", {"connection": {"host": "127.0.0.1", "gnmi": {"port": port}}})
    site.steady = site.follow(site.leaf("steady"))
    site.fading = site.follow(site.leaf("fading"))
    site.expect_reason("fading")
    site.fading.silent = True
    return site


def redirector(site, to):
    """Return the port of a web server that sends every client to another."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(307)
            self.send_header("Location", f"https://127.0.0.1:{to}{self.path}")
            self.send_header("Content-Length", "0")
            self.end_headers()

    web = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(site.pair.certificate, site.pair.key)
    web.socket = context.wrap_socket(web.socket, server_side=True)
    threading.Thread(target=web.serve_forever, args=[0.05], daemon=True).start()
    site.lab.defer(web.server_close)
    site.lab.defer(web.shutdown)
    return web.server_port


def test_the_contract_example_fills_its_status(site):
    switch = site.switch("LEAF01", "cloudnix", "70:06:92:6e:33:18")
    switch.add_port(SPINE)
    site.follow(switch.start(), "gpu-leaf-switch-1")
    site.expect_reason("gpu-leaf-switch-1")

    status = site.status("gpu-leaf-switch-1")
    conditions = {each["type"]: each["status"] for each in status.pop("conditions")}
    assert conditions == {"Connected": "True", "Stale": "False"}
    port = {"name": "Ethernet0", "status": "up", "speed": "400G"}
    assert status == {
        "name": "LEAF01",
        "switchID": "70:06:92:6e:33:18",
        "fabric": "ethernet",
        "description": "SONiC Software Version: SONiC.202405  HwSku: Lab-64x400G",
        "ports": {"details": [{**port, "neighbor": SPINE_PEER}]},
    }


@pytest.mark.parametrize("vendor", VENDORS)
def test_each_dialect_tells_of_ports_and_their_changes(site, vendor):
    host = server(f"gpu-{vendor}")
    site.cluster.add_node(host.name)
    switch = site.switch(vendor, vendor)
    firmware = Neighbor("02:00:00:00:00:f1")
    names = [switch.add_port(SPINE), switch.add_port(firmware, host, gigabits=25)]
    names += [switch.add_port(up=False) for _ in range(12)]
    up, down = names[:2]
    site.add(vendor, {**switch.start().spec(), "manufacturer": vendor.title()})
    site.expect_reason(vendor, says="Subscribed")

    assert site.status(vendor)["switchID"] == switch.state.chassis_id
    ports = site.ports(vendor)
    assert list(ports) == names
    assert [port["status"] for port in ports.values()] == ["up"] * 2 + ["down"] * 12
    assert (ports[up]["speed"], ports[down]["speed"]) == ("400G", "25G")
    assert ports[up]["neighbor"] == SPINE_PEER
    peer = {"id": host.chassis_id, "sysName": host.name, "kind": "host"}
    peer |= {"portID": host.port_id, "portName": "ens1"}
    site.lab.expect(site.neighbor, peer, vendor, down)

    switch.set_link(up, False)
    site.expect_state(vendor, up, "down")
    assert site.ports(vendor)[up] == {**ports[up], "status": "down"}

    with switch.change() as state:
        state.ports[up] = Port(neighbors=[server("stranger", 2)])
    site.lab.expect(lambda: site.neighbor(vendor, up).get("sysName"), "stranger")
    assert "kind" not in site.neighbor(vendor, up)
    assert len(switch.calls) == 1


def test_a_switch_that_cannot_subscribe_is_polled(site):
    switches = [
        site.leaf("poll-sonic", refuses={"Subscribe": UNIMPLEMENTED}),
        site.leaf("poll-oc", "openconfig", refuses={"Subscribe": UNIMPLEMENTED}),
        site.leaf("poll-full", refuses={"Subscribe": Refusal("UNAVAILABLE", "full")}),
        site.leaf("poll-no-get", "cumulus", refuses={"ON_CHANGE": UNIMPLEMENTED}),
    ]
    for switch in switches:
        site.follow(switch)
    for switch in switches:
        site.expect_reason(switch.state.name, says="Polled")
        switch.set_link(switch.first, False)
    for switch in switches:
        site.expect_state(switch.state.name, switch.first, "down")
        assert site.neighbor(switch.state.name, switch.first) == SPINE_PEER


def test_a_switch_that_lacks_a_path_is_asked_for_less(site):
    switch = site.leaf("lacking", "openconfig", refuses={"port-speed": UNIMPLEMENTED})
    site.add("lacking", {**switch.spec(), "manufacturer": None})
    site.expect_reason("lacking", says="Subscribed")
    assert site.ports("lacking") == {
        "Ethernet0": {"name": "Ethernet0", "status": "up", "neighbor": SPINE_PEER}
    }


class WholeTables(Sonic):
    """Serves these tables, and no single field."""

    def __init__(self, *tables):
        self.tables = [((table,),) for table in tables]

    def check(self, request, wanted, leaves):
        if any(path not in self.tables for path in wanted):
            raise Refusal("NOT_FOUND", "no such table")


@pytest.mark.parametrize("lacks", ["Get", "Subscribe"])
@pytest.mark.parametrize("own", [["LLDP_LOC_CHASSIS"], []], ids=["id", "no-id"])
def test_a_server_of_whole_tables_fills_the_status(site, lacks, own):
    name = f"tables-{lacks.lower()}-{len(own)}"
    switch = site.leaf(name, refuses={lacks: UNIMPLEMENTED})
    switch.vendor = WholeTables("PORT_TABLE", "LLDP_ENTRY_TABLE", *own)
    site.follow(switch)
    site.expect_reason(name, says="Subscribed" if lacks == "Get" else "Polled")
    assert site.neighbor(name, switch.first) == SPINE_PEER
    expected = switch.state.chassis_id if own else None
    assert site.status(name).get("switchID") == expected


def test_a_method_that_is_missing_is_no_failed_handshake(site):
    bare = grpc.server(ThreadPoolExecutor(1))
    gnmi = {"port": bare.add_insecure_port("127.0.0.1:0")}
    bare.start()
    site.lab.defer(lambda: bare.stop(None))
    site.add("bare", {"connection": {"host": "127.0.0.1", "gnmi": gnmi}})
    site.expect_reason("bare", "Unsupported")
    site.cluster.delete("switchendpoints", "bare")
    assert "bare: HandshakeFailed" not in site.hook.log()


def test_each_failure_has_its_reason_and_no_password_shows(site):
    ca, login = site.ca, ("admin", PASSWORD)
    stranger = Authority(site.lab)
    good, bad = ca.client("unifabric"), stranger.client("unifabric")
    for name, values in {
        "wrong": {"ca.crt": ca.certificate, "username": "admin", "password": "guess"},
        "foreign": {"ca.crt": stranger.certificate, **site.login},
        "client": {"ca.crt": ca.certificate, "tls.crt": good.certificate},
        "forged": {"ca.crt": ca.certificate, "tls.crt": bad.certificate},
        "mixed": {"tls.crt": good.certificate, "tls.key": bad.key},
        "header": {"username": "admin", "password": f"{PASSWORD}\r\nx-evil: 1"},
        "typo": {"user": "admin", "pass": PASSWORD},
    }.items():
        site.write_secret(name, values)
    site.write_secret("client", {"tls.key": good.key})
    site.write_secret("forged", {"tls.key": bad.key})

    secure = site.leaf("secure", tls=site.pair, login=login)
    mutual = site.leaf("mutual", tls=site.pair, client_ca=ca)
    misnamed = site.leaf("misnamed", tls=ca.server("DNS:other.test"))
    clear, spy = site.leaf("clear", login=login), site.leaf("spy")
    echo = Refusal("INVALID_ARGUMENT", f"what is {PASSWORD}?")
    parrot = site.leaf(
        "parrot", tls=site.pair, refuses={"Subscribe": echo, "Get": echo}
    )
    denied = site.leaf(
        "denied", refuses={"Subscribe": Refusal("PERMISSION_DENIED", "")}
    )
    full = Refusal("UNAVAILABLE", "at capacity")
    busy = site.leaf("busy", "cumulus", refuses={"Subscribe": full})
    closed, web = site.switch("closed"), redirector(site, secure.port)

    def at(host):
        return {"connection": {"host": host, "gnmi": {"port": spy.port}}}

    def speaking(switch, manufacturer):
        return {**switch.spec(), "manufacturer": manufacturer}

    cases = [
        (secure.spec(secretName="login"), "Connected", ""),
        (secure.spec(secretName="foreign", tls="skip-verify"), "Connected", ""),
        (mutual.spec(secretName="client"), "Connected", ""),
        (clear.spec(secretName="login", tls="none"), "Connected", ""),
        (closed.spec(), "Refused", "gnmi.port"),
        (busy.spec(), "Refused", "busy"),
        (secure.spec(secretName="wrong"), "Unauthenticated", "password"),
        (clear.spec(), "Unauthenticated", "secretName"),
        (denied.spec(), "Unauthenticated", "denies"),
        (mutual.spec(secretName="login"), "Unauthenticated", "client certificate"),
        (mutual.spec(secretName="forged"), "Unauthenticated", "client certificate"),
        (secure.spec(secretName="foreign"), "BadCertificate", "ca.crt"),
        (secure.spec(tls="verify"), "BadCertificate", "ca.crt"),
        (misnamed.spec(secretName="login"), "BadCertificate", "127.0.0.1"),
        (secure.spec(), "HandshakeFailed", "verify"),
        (spy.spec(secretName="login"), "HandshakeFailed", "none"),
        (parrot.spec(secretName="login"), "Unsupported", "manufacturer"),
        (speaking(site.leaf("a"), "srlinux"), "Unsupported", "Empty target"),
        (speaking(site.leaf("b", "arista"), "sonic"), "Unsupported", "no ports"),
        (spy.spec(secretName="login", port=web), "Unsupported", "307"),
        (spy.spec(secretName="absent"), "SecretMissing", "absent"),
        (spy.spec(secretName="mixed"), "BadSecret", "does not belong"),
        (spy.spec(secretName="header", tls="none"), "BadSecret", "one line"),
        (spy.spec(secretName="typo"), "BadSecret", "username"),
        (spy.spec(secretName="../login"), "BadSpec", "secretName"),
        (speaking(spy, "acme"), "BadSpec", "srlinux"),
        (at(f"127.0.0.1:{spy.port}/x?"), "BadSpec", "host"),
        (at("admin@127.0.0.1"), "BadSpec", "host"),
    ]
    for number, (spec, _, _) in enumerate(cases):
        site.add(f"case-{number}", spec)
    for number, (_, reason, says) in enumerate(cases):
        site.expect_reason(f"case-{number}", reason, says)

    assert not spy.calls
    shown = json.dumps(site.cluster.list("switchendpoints")) + site.hook.log()
    assert PASSWORD not in shown and "guess" not in shown
    assert site.status("case-0")["name"] == "secure"
    for number in range(len(cases)):
        site.cluster.delete("switchendpoints", f"case-{number}")
    site.lab.expect(lambda: secure.subscribers + clear.subscribers, 0)


def test_a_new_secret_or_spec_reconnects(site):
    first = site.leaf("first", tls=site.pair, login=("admin", "new"))
    site.follow(first, "moving", secretName="late")
    site.expect_reason("moving", "SecretMissing")
    site.write_secret("late", {"ca.crt": site.ca.certificate, **site.login})
    site.expect_reason("moving", "Unauthenticated")
    site.write_secret("late", {"password": "new"})
    site.expect_reason("moving")

    second = site.switch("second", "srlinux")
    port = second.add_port(up=False)
    site.edit("moving", {"group": "storage"})
    second.silent = True
    site.edit("moving", second.start().spec(secretName=None))
    site.expect_reason("moving", "Connecting")
    assert site.condition("moving", "Stale")["status"] == "True"
    second.silent = False
    site.lab.expect(lambda: site.status("moving")["name"], "second")
    assert site.ports("moving") == {
        port: {"name": port, "status": "down", "speed": "400G"}
    }
    site.lab.expect(lambda: (first.subscribers, len(first.calls)), (0, 2))

    site.edit("moving", {"connection": None})
    site.expect_reason("moving", "BadSpec")
    site.lab.expect(lambda: second.subscribers, 0)


def test_a_switch_that_dies_keeps_its_ports_and_returns(site):
    switch = site.follow(site.leaf("dying"))
    site.expect_reason("dying")
    ports = site.ports("dying")
    switch.stop()
    site.lab.expect(lambda: site.condition("dying", "Stale")["status"], "True")
    assert site.ports("dying") == ports
    switch.start()
    site.expect_reason("dying")
    assert site.condition("dying", "Stale")["status"] == "False"


def test_sonic_rewrites_cost_no_write_and_flaps_cost_few(site):
    switch = site.switch("restless")
    names = [
        switch.add_port(SPINE),
        switch.add_port(server("other")),
        switch.add_port(),
    ]
    site.follow(switch.start())
    site.expect_reason("restless")
    audit = site.cluster.audit()
    for age in range(1, 6):
        with switch.change() as state:
            state.age = age
    with switch.change() as state:
        state.ports[names[0]].neighbors = []
    switch.set_link(names[2], False)
    site.expect_state("restless", names[2], "down")
    assert len(site.writes(audit, "restless")) == 1

    # Each flap is long enough to be seen, since another switch's is waited for.
    for flap in range(24):
        other = site.follow(site.leaf(f"clock-{flap}"))
        switch.set_link(names[2], flap % 2 == 0)
        site.expect_reason(other.state.name)
        site.cluster.delete("switchendpoints", other.state.name)
    assert len(site.writes(audit, "restless")) < 20


def test_switches_that_share_a_name_or_have_none_get_their_ids(site):
    twin = site.follow(site.leaf("twin"), "twin-a")
    factory = site.follow(site.leaf("sonic"), "factory")
    site.lab.expect(lambda: site.status("factory")["name"], factory.state.chassis_id)
    site.lab.expect(lambda: site.status("twin-a")["name"], "twin")
    other = site.follow(site.leaf("twin"), "twin-b")
    for name, switch in ("twin-a", twin), ("twin-b", other):
        expected = f"twin-{switch.state.chassis_id}"
        site.lab.expect(lambda: site.status(name)["name"], expected)
    site.cluster.delete("switchendpoints", "twin-b")
    site.lab.expect(lambda: site.status("twin-a")["name"], "twin")


def test_hostile_text_stays_text_and_hostile_replies_are_refused(site):
    nasty = '"},\x1b[2J\u202e\ufffe\n' + "x" * 5000
    switch = site.switch(nasty)
    far = dataclasses.replace(SPINE, name=nasty, port_id="a\x01b")
    switch.state.ports[f"E{nasty}"] = Port(neighbors=[far])
    site.follow(switch.start(), "hostile")
    site.expect_reason("hostile")
    (port,) = site.ports("hostile").values()
    clean = ('"}, [2J?? ' + "x" * 255)[:255]
    assert site.status("hostile")["name"] == port["neighbor"]["sysName"] == clean
    assert port["neighbor"]["portID"] == "610162"

    def holding(text):
        update = {"update": [{"val": {"json_ietf_val": text.encode()}}]}
        return encode("SubscribeResponse", update=update)

    table = {f"Ethernet{n}": {"oper_status": "up"} for n in range(1025)}
    replies = {
        "not gNMI": b"\xff" * 9,
        "not JSON": holding("{"),
        "32 levels": holding('{"a":' * 40 + "1" + "}" * 40),
        "4 MiB": holding(json.dumps("x" * 5_000_000)),
        "100,000": holding(json.dumps([0] * 200_000)),
        "16 MiB": encode("SubscribeResponse", update={"update": [{}] * 500_000}),
        "1,024": holding(json.dumps({"PORT_TABLE": table})),
    }
    for number, garbage in enumerate(replies.values()):
        site.follow(site.leaf(f"garbage-{number}", garbage=garbage))
    for number, limit in enumerate(replies):
        site.expect_reason(f"garbage-{number}", "BadReply", limit)
        site.cluster.delete("switchendpoints", f"garbage-{number}")


def test_a_silent_switch_times_out_and_disturbs_nothing(site):
    site.expect_reason("hanging", "TimedOut")
    site.expect_reason("fading", "TimedOut")
    assert site.condition("fading", "Stale")["status"] == "True"
    assert site.ports("fading")["Ethernet0"]["status"] == "up"
    assert site.neighbor("fading", "Ethernet0") == SPINE_PEER

    site.steady.set_link("Ethernet0", False)
    site.expect_state("steady", "Ethernet0", "down")
    assert len(site.steady.calls) == 1
    lists = [r for r in site.audit.requests() if r.verb == "list"]
    assert [r.resource for r in lists].count("switchendpoints") <= 1
