"""The server of the web view, as docs/web-api.md describes it."""

import contextlib
import http.client
import json
import os
import shlex
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest

from unifabric_lab import Cluster, FatTree, Lab, Prometheus, Showroom, Ui, format_scan
from unifabric_lab.gnmi import GnmiRack

pytestmark = pytest.mark.xdist_group("web-api")

PAGE = Path(__file__).parents[2] / "contrib/web"
HOSTILE = "<img src=x onerror=alert(1)>"


def write_scan(lab, name="scan.txt", hosts=4):
    tree = FatTree(hosts, rails=2, hosts_per_leaf=2, spines=2)
    return lab.write(name, format_scan(tree))


@pytest.fixture
def saved(lab):
    """The view of a saved scan."""
    return Ui(lab, "--from", write_scan(lab))


def refusal(ui, method, route, body=None, headers=None):
    if not isinstance(body, bytes | None):
        body = json.dumps(body).encode()
    answer = ui.request(method, route, body, headers)
    return answer.status, answer.json().get("error")


def send_head(ui, method, route, **headers):
    """Return a connection on which no answer has been awaited, and no body sent."""
    connection = ui.connect()
    connection.putrequest(method, f"/api/v1/{route}")
    for key, value in {"Authorization": f"Bearer {ui.token}", **headers}.items():
        connection.putheader(key.replace("_", "-"), value)
    connection.endheaders()
    return connection


def children_of(ui):
    pid = ui.process.pid
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


# Who may ask


def test_nothing_is_served_without_the_token(saved):
    wrong = "0" * len(saved.token)
    paths = ["/", "/api/v1/state", "/api/v1/none", f"/files/{wrong}/main.js"]
    for path in paths + [f"{path}?token={wrong}" for path in paths]:
        for headers in {}, {"Authorization": f"Bearer {wrong}"}:
            assert saved.request("GET", path, headers=headers).status == 401, path
    cookie = {"Cookie": f"token={saved.token}"}
    assert saved.request("PUT", "files/a", b"x", cookie).status == 401
    assert not saved.shelf.exists()
    assert saved.request("GET", f"state?token={saved.token}", headers={}).status == 200


def test_a_foreign_host_or_origin_is_refused(saved):
    def status(**headers):
        return saved.request("GET", f"/?token={saved.token}", headers=headers).status

    assert status(Origin=saved.base) == 200
    assert status(Host="localhost:1", Origin="http://localhost:1") == 200
    assert status(Host="example.test") == 403
    assert status(Host="example.test", Origin="http://example.test") == 403
    assert status(Origin="http://127.0.0.1:1") == 403
    assert status(Origin="null") == 403


def test_every_answer_has_the_policy(saved):
    for route in "/", "state", "none", f"/files/{saved.token}/icon.svg", "/files/x/":
        headers = saved.request("GET", route).headers
        assert "default-src 'none'" in headers["Content-Security-Policy"]
        assert "unsafe" not in headers["Content-Security-Policy"]
        assert headers["X-Content-Type-Options"] == "nosniff"
        assert headers["Referrer-Policy"] == "no-referrer"
        assert (headers["Cache-Control"] == "no-store") == ("icon" not in route)
        assert "Set-Cookie" not in headers
    report = saved.request("GET", "report")
    assert report.headers["Content-Security-Policy"].startswith("sandbox;")
    assert report.body.startswith(b"<!DOCTYPE html>")
    failure = saved.request("GET", "report?since=none")
    assert failure.status == 404
    assert "frame-ancestors 'self'" in failure.headers["Content-Security-Policy"]


def test_the_page_and_nothing_else_is_in_the_program(saved):
    page = saved.request("GET", "/").body.decode()
    assert page == (PAGE / "index.html").read_text().replace("@TOKEN@", saved.token)
    folders = [each for each in PAGE.iterdir() if each.name != "node_modules"]
    files = [*folders, *(path for each in folders for path in each.rglob("*"))]
    for path in files:
        answer = saved.request("GET", f"/files/{saved.token}/{path.relative_to(PAGE)}")
        if path.suffix in (".js", ".css", ".svg") or path.name == "LICENSE":
            assert answer.body == path.read_bytes(), path
        elif path.suffix != ".html":
            assert answer.status == 404, path
    assert saved.request("GET", f"/files/{saved.token}/../web/main.js").status == 404


def test_read_only_writes_nothing(lab):
    shelf = lab.write("shelf/kept.csv", "a").parent
    ui = Ui(lab, "--from", write_scan(lab), "--read-only", "--dir", shelf)
    assert ui.get("state")["readOnly"]
    for method, route in (
        ("PUT", "files/kept.csv"),
        ("DELETE", "files/kept.csv"),
        ("POST", "snapshots"),
        ("POST", "actions/drain"),
    ):
        status, error = refusal(ui, method, route, {})
        assert status == 403 and "--read-only" in error
    assert os.listdir(shelf) == ["kept.csv"]
    assert ui.request("GET", "files/kept.csv").body == b"a"


# Starting and stopping


def test_mistakes_are_explained(lab, saved):
    scan = ["--from", write_scan(lab)]
    for args, status, text in (
        ([*scan, "--listen", "0.0.0.0:0"], 2, "not a loopback address"),
        ([*scan, "--listen", "[::1]"], 2, "not a loopback address"),
        ([*scan, "--listen", "127.0.0.1:65536"], 2, "--listen: the port"),
        ([*scan, "--listen", urlsplit(saved.base).netloc], 3, "already in use"),
        ([*scan, "--prometheus", "http://a:secret@127.0.0.1:1"], 2, "no user name"),
        ([*scan, "--plan", "none.csv"], 2, "none.csv: No such file"),
        ([*scan, "more"], 2, "takes no arguments"),
        (["--from", "-"], 2, "not a plain file"),
        ([], 2, "--from FILE"),
    ):
        result = lab.cli("ui", *args, status=status)
        assert text in result.stderr and "secret" not in result.stderr
        assert not result.stdout


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_it_stops_cleanly_with_requests_under_way(lab, saved, number):
    poll = send_head(saved, "GET", f"state?after={saved.get('state')['revision']}")
    upload = send_head(saved, "PUT", "files/half.csv", Content_Length="2")
    lab.wait_for(lambda: list(saved.shelf.glob(".*")), "the upload to begin")
    saved.process.signal(number)
    assert saved.process.wait() == 0
    assert not os.listdir(saved.shelf)
    poll.close()
    upload.close()


# Saved files


def test_a_scan_is_served_as_the_commands_print_it(lab, saved):
    def printed(*args):
        return lab.cli(*args, "--from", lab.dir / "scan.txt", "-o", "json").json()

    state, topology = saved.get("state"), saved.get("topology")
    assert (state["ready"], state["source"], state["daemons"]) == (True, "files", False)
    assert topology["links"] == printed("links")["links"]
    assert [fabric["state"] for fabric in topology["fabrics"]] == ["Scanned"]
    assert [len(host["nics"]) for host in topology["hosts"]] == [2] * 4
    groups = {group["metadata"]["name"] for group in printed("groups")["items"]}
    assert {host["domain"] for host in topology["hosts"]} == groups
    tiers = {domain["name"]: domain["tier"] for domain in topology["domains"]}
    assert len(topology["switches"]) == 6
    assert all(tiers[each["domain"]] == each["tier"] for each in topology["switches"])
    for route, key in ("devices", "devices"), ("ports", "ports"), ("check", "findings"):
        assert saved.get(route)[key] == printed(route)[key]
    for route in "events", "daemons", "daemons/traffic", "history?counter=load":
        assert saved.get(route)["items"] == []
        assert "--endpoint" in saved.get(route)["problems"][0]
    assert "libcurl" not in Path(f"/proc/{saved.process.pid}/maps").read_text()


def test_a_file_is_read_again_but_never_lost(lab, saved):
    write_scan(lab, hosts=6)
    lab.expect(lambda: len(saved.get("topology")["hosts"]), 6)
    versions = saved.get("state")["versions"]
    lab.write("scan.txt", "# The same cables\n" + (lab.dir / "scan.txt").read_text())
    lab.wait_for(lambda: saved.get("state")["versions"] != versions, "a new version")
    lab.write("scan.txt", "nonsense\n")
    problems = lab.wait_for(lambda: saved.get("state")["problems"], "a problem")
    assert "scan.txt" in problems[0]
    assert len(saved.get("topology")["hosts"]) == 6


def test_no_action_on_a_file_reaches_a_cluster(saved):
    drain = {"target": ["host", "gpu-0001"]}
    assert saved.post("actions/drain", {**drain, "dryRun": True})["ok"]
    assert refusal(saved, "POST", "actions/drain", drain)[0] == 403
    undrain = {"name": "a", "dryRun": True}
    assert refusal(saved, "POST", "actions/undrain", undrain)[0] == 403


def test_snapshots_and_plans_are_kept_and_compared(lab, saved):
    assert saved.post("snapshots", {"name": "a=b"})["name"] == "a=b.json"
    assert refusal(saved, "POST", "snapshots", {"name": "a=b"})[0] == 409
    assert saved.get("diff", **{"from": "a=b.json"})["changes"] == []
    larger = write_scan(lab, "larger.txt", hosts=6).read_bytes()
    assert saved.request("PUT", "files/--help", larger).status == 200
    changes = saved.get("diff", **{"from": "a=b.json", "to": "--help"})["changes"]
    assert ("added", "gpu-0006") in {(c["kind"], c["subject"]) for c in changes}
    assert b"gpu-0006" in saved.request("GET", "report?since=--help").body

    plan = saved.request("GET", "plan")
    assert plan.headers["Content-Disposition"].startswith('attachment; filename="plan-')
    saved.request("PUT", "files/p.csv", plan.body.replace(b"gpu-0001", b"gpu-0009"))
    findings = saved.get("check", plan="p.csv")["findings"]
    assert any(finding["check"].startswith("plan-") for finding in findings)
    kinds = {item["name"]: item["kind"] for item in saved.get("files")["items"]}
    assert kinds == {"a=b.json": "snapshot", "--help": "snapshot", "p.csv": "plan"}
    assert saved.request("DELETE", "files/p.csv").status == 200
    assert refusal(saved, "GET", "check?plan=p.csv")[0] == 404

    snapshot = lab.write("s.json", saved.request("GET", "snapshot").body.decode())
    later = Ui(lab, "--from", snapshot, "--plan", snapshot)
    assert later.get("topology")["links"] == saved.get("topology")["links"]
    assert later.get("state")["takenAt"] == json.loads(snapshot.read_text())["takenAt"]
    assert [item["name"] for item in later.get("files")["items"]] == ["s.json"]
    assert refusal(later, "DELETE", "files/s.json")[0] == 403


def test_no_name_or_link_leads_off_the_shelf(lab, saved):
    outside = lab.write("outside.json", "mine")
    saved.shelf.mkdir(parents=True)
    (saved.shelf / "link.json").symlink_to(outside)
    os.mkfifo(saved.shelf / "pipe.json")
    relative = os.path.relpath(outside, saved.shelf)
    for name in relative, str(outside), "..", "a\0b", "a\nb", "a" * 129:
        for method in "GET", "PUT", "DELETE":
            assert refusal(saved, method, f"files/{quote(name, '')}")[0] == 400, name
        for route in "diff?from=", "check?plan=", "report?since=":
            assert refusal(saved, "GET", route + quote(name, ""))[0] == 400, name
        assert refusal(saved, "POST", "snapshots", {"name": name})[0] == 400, name
    for name in "link.json", "pipe.json":
        assert refusal(saved, "GET", f"files/{name}")[0] == 404
        assert refusal(saved, "GET", f"diff?from={name}")[0] == 404
        assert refusal(saved, "PUT", f"files/{name}", b"theirs")[0] == 409
        assert refusal(saved, "POST", "snapshots", {"name": name})[0] == 409
    assert saved.get("files")["items"] == []
    assert outside.read_text() == "mine"


def test_bad_requests_are_explained(saved):
    for method, route, body, status, text in (
        ("GET", "none", None, 404, "no such route"),
        ("GET", "daemons/drain", None, 404, "no such route"),
        ("GET", "actions/drain", None, 405, "GET"),
        ("POST", "state", {}, 405, "POST"),
        ("GET", "path?from=a", None, 400, "to: missing"),
        ("GET", "path?from=--help&to=-h", None, 400, "'--help'"),
        ("GET", "devices?name=--version", None, 400, "'--version'"),
        ("GET", "events?severity=%FF", None, 400, "severity: '?'"),
        ("GET", "events?limit=0", None, 400, "limit"),
        ("GET", "events?since=soon", None, 400, "since"),
        ("GET", "history", None, 400, "counter"),
        ("GET", "history?counter=load&range=-1", None, 400, "range"),
        ("POST", "actions/uninstall", {}, 404, "no action"),
        ("POST", "actions/drain", [], 400, "not a JSON object"),
        ("POST", "actions/drain", b"[" * 100000, 400, "not a JSON object"),
        ("POST", "actions/drain", {"target": ["a"] * 1001}, 400, "1000 items"),
        ("POST", "actions/undrain", {"name": "a" * 4097}, 400, "4096 bytes"),
        ("POST", "actions/undrain", {"name": "a\0"}, 400, "NUL"),
    ):
        answer = refusal(saved, method, route, body)
        assert answer[0] == status and text in answer[1], (route, answer)


# Limits


def test_a_body_is_refused_before_it_is_sent(lab, saved):
    for method, route, headers, status in (
        ("POST", "snapshots", {"Content_Length": str(256 * 1024 + 1)}, 413),
        ("PUT", "files/a", {"Content_Length": str(192 * 1024**2 + 1)}, 413),
        ("PUT", "files/a", {"Transfer_Encoding": "chunked"}, 411),
        ("GET", "state", {"Filler": "a" * 33000}, 431),
    ):
        with contextlib.closing(send_head(saved, method, route, **headers)) as asked:
            assert asked.getresponse().status == status
    with contextlib.closing(send_head(saved, "PUT", "files/a", Content_Length="2")):
        lab.wait_for(lambda: list(saved.shelf.glob(".*")), "the upload to begin")
    lab.expect(os.listdir, [], saved.shelf)
    for number in range(1000):
        (saved.shelf / str(number)).touch()
    assert "1000 files" in refusal(saved, "PUT", "files/more", b"")[1]


def test_connections_are_limited_and_those_that_left_do_not_count(lab, saved):
    route = f"state?after={saved.get('state')['revision']}"

    def answers():
        with contextlib.suppress(ConnectionError, http.client.HTTPException):
            return saved.get("state")["ready"]
        return False

    polls = [send_head(saved, "GET", route) for _ in range(127)]
    lab.wait_for(answers, "room for one more")
    with contextlib.suppress(ConnectionError):
        polls += [send_head(saved, "GET", route) for _ in range(2)]
    assert not answers()
    for poll in polls:
        poll.close()
    lab.wait_for(answers, "room again", timeout=15)


def test_a_silent_server_holds_up_only_its_own_requests(lab):
    with socket.create_server(("127.0.0.1", 0), backlog=128) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        ui = Ui(lab, "--from", write_scan(lab), "--endpoint", url, "--prometheus", url)
        charts = [
            send_head(ui, "GET", "history?counter=load&range=7200") for _ in range(32)
        ]
        lab.wait_for(
            lambda: refusal(ui, "GET", "daemons/loads")[0] == 503, "the relay's limit"
        )
        commands = [send_head(ui, "GET", "devices") for _ in range(36)]
        assert len(ui.get("topology")["hosts"]) == 4
        assert refusal(ui, "GET", "devices") == (
            503,
            "32 commands are waiting already, which is the limit",
        )
        assert len(children_of(ui)) == 4
        for connection in charts + commands:
            connection.close()
        lab.expect(children_of, [], ui)
    assert url in ui.get("daemons/loads")["problems"][0]
    assert refusal(ui, "GET", "history?counter=load&range=7200")[0] == 502
    lab.expect(lambda: ui.get("daemons")["items"][0]["reachable"], False)


# Ethernet


def test_a_switch_that_is_silent_or_only_heard_is_not_down(lab, cluster):
    def states():
        switches = ui.get("topology")["switches"]
        return {s["name"]: (s.get("state"), s.get("stale", False)) for s in switches}

    rack = GnmiRack(lab, cluster)
    leaf = rack.switch("leaf")
    leaf.uplink(rack.switch("spine"))
    cluster.create("switchendpoints", "leaf", spec=leaf.start().spec())
    rack.start_hook()
    ui = Ui(lab, cluster=cluster)
    lab.expect(states, {"leaf": ("up", False), "spine": ("up", False)})
    leaf.stop()
    lab.expect(states, {"leaf": (None, True), "spine": (None, True)})


# A cluster. These share one lab, and each leaves what the next ones need.


@pytest.fixture(scope="module")
def room():
    with Lab() as lab:
        cluster = Cluster(lab)
        cluster.install_crds()
        room = Showroom(lab, cluster)
        room.prometheus = Prometheus(lab, [room.opensm.endpoint.port])
        room.wait_until_ready()
        yield room


@pytest.fixture(scope="module")
def ui(room):
    ui = Ui(room.lab, "--prometheus", room.prometheus.url, cluster=room.cluster)
    ui.wait_until_ready()
    return ui


def by_name(items):
    return {item.get("name") or item["metadata"]["name"]: item for item in items}


def test_the_daemons_answer_through_it(room, ui):
    def busy():
        (loads,) = ui.get("daemons/loads")["items"]
        return any(row[1] for device in loads["devices"] for row in device["ports"])

    room.lab.wait_for(busy, "traffic")
    assert ui.get("daemons/traffic", top=1)["items"][0]["fabric"] == "ib0"
    ports = ui.get("daemons/ports", device="gpu-0001", limit=3)
    assert (len(ports["items"]), ports["total"]) == (3, 4)
    assert list(by_name(ui.get("daemons/groups")["items"])) == ["training"]
    assert "OpenSM" in ui.get("daemons/manager")["items"][0]["version"]
    assert len(ui.get("daemons/log", of="opensm", limit=2)["items"][0]["lines"]) == 2
    unknown = ui.get("daemons/ports", device="a&b c")
    assert unknown["items"] == [] and "404" in unknown["problems"][0]
    assert refusal(ui, "GET", "daemons/ports?limit=x")[0] == 400

    ours = ui.get("daemons")
    assert [(d["name"], d["reachable"]) for d in ours["items"]] == [
        ("fabric ib0", True)
    ]
    alive = {lease["name"]: lease["alive"] for lease in ours["leases"]}
    assert alive == {"unifabric-leader": True, "unifabric-fabric-ib0": True}


def test_the_commands_answer_through_it(ui):
    assert len(ui.get("devices", name=["gpu-0001", "leaf-001"])["devices"]) == 5
    assert len(ui.get("ports", name="gpu-0001")["ports"]) == 4
    assert len(ui.get("cables")["cables"]) == len(ui.get("topology")["links"])
    assert "training" in by_name(ui.get("pkeys")["pkeys"])
    assert len(ui.get("vports")["vports"]) == 2
    assert len(ui.get("members", group="training")["members"][0]["devices"]) == 4
    paths = ui.get("path", **{"from": "gpu-0001", "to": "gpu-0007"})["items"]
    assert [len(path["hops"]) for path in paths] == [4] * 4


def test_a_pulled_cable_ends_the_long_poll_and_raises_an_alarm(room, ui):
    def down():
        links = ui.get("topology")["links"]
        return [link["b"]["device"] for link in links if link["state"] == "down"]

    before = ui.get("state")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(ui.get, "state", after=before["revision"])
        name = room.break_cable("gpu-0007 mlx5_2")["metadata"]["name"]
        assert waiting.result()["revision"] != before["revision"]
    room.lab.expect(down, ["gpu-0007"])
    room.lab.wait_for(lambda: by_name(ui.get("alarms")["items"])[name], "the alarm")
    assert by_name(ui.get("topology")["hosts"])["gpu-0007"]["status"] == "LinkDown"
    state = ui.get("state")
    moved = {k for k, v in state["versions"].items() if v != before["versions"][k]}
    assert {"topology", "alarms"} <= moved <= {"topology", "alarms", "events"}

    def kinds(**filters):
        return [event["kind"] for event in ui.get("events", **filters)["items"]]

    room.lab.wait_for(lambda: "AlarmRaised" in kinds(device="gpu-0007"), "its event")
    cli = ["events", "--kubeconfig", room.cluster.operator, "-o", "json"]
    room.lab.wait_for(lambda: ui.get("events") == room.lab.cli(*cli).json(), "all")
    assert "AlarmRaised" not in kinds(device="gpu-0001") + kinds(since="0")
    assert len(kinds(limit=1)) == 1

    wish = {"verb": "ack", "names": [name], "comment": "--it's $HOME"}
    assert ui.post("actions/alarms", {**wish, "dryRun": True})["ok"]
    assert not room.cluster.get("fabricalarms", name).get("spec")
    assert ui.post("actions/alarms", wish)["ok"]
    spec = {"acknowledged": True, "comment": "--it's $HOME"}
    room.lab.expect(lambda: by_name(ui.get("alarms")["items"])[name]["spec"], spec)
    room.ib.plug("gpu-0007 mlx5_2")
    room.lab.expect(down, [])


def test_a_drain_is_previewed_made_and_ended(room, ui):
    def phases():
        return [each["status"]["phase"] for each in ui.get("maintenances")["items"]]

    wish = {"target": ["host", "gpu-0002"], "reason": "worn; 'cable'", "force": True}
    preview = ui.post("actions/drain", {**wish, "dryRun": True})
    assert preview["items"][0]["status"]["hosts"] == ["gpu-0002"]
    assert not room.cluster.names("fabricmaintenances")
    assert shlex.split(preview["command"]) == [
        *("unifabric", "drain", "host", "gpu-0002", "--reason=worn; 'cable'"),
        *("--force", f"--kubeconfig={room.cluster.operator}"),
    ]
    assert ui.post("actions/drain", wish)["command"] == preview["command"]
    room.lab.expect(phases, ["Drained"])
    assert ui.post("actions/undrain", {"name": "host-gpu-0002"})["ok"]
    room.lab.expect(phases, [])

    manager = {"target": ["switch", "spine-002"], "dryRun": True}
    refused = ui.post("actions/drain", manager)
    assert not refused["ok"] and refused["error"]
    assert "would refuse" in refused["results"][-1]["message"]
    unknown = refusal(ui, "POST", "actions/drain", {"target": ["host", "--help"]})
    assert unknown[0] == 400 and "--help" in unknown[1]


def test_renames_groups_and_firmware_plans(room, ui):
    def switches():
        return by_name(ui.get("topology")["switches"])

    guid = switches()["leaf-008"]["id"]
    assert ui.post("actions/rename", {"switch": guid, "name": "last-leaf"})["ok"]
    room.lab.expect(lambda: switches()["last-leaf"]["id"], guid)
    room.ib.describe("spine-001", HOSTILE)
    room.lab.wait_for(lambda: switches()[HOSTILE], "the switch's new name")

    def groups():
        return sorted(by_name(ui.get("device-groups")["items"]))

    wish = {"verb": "set", "name": "rack", "devices": ["gpu-000[5-6]"]}
    assert ui.post("actions/device-group", wish)["ok"]
    room.lab.expect(groups, ["rack", "training"])
    wish = {"groups": ["rack"], "image": "fw-connectx6.bin", "dryRun": False}
    plan = ui.post("actions/firmware", wish)
    assert [step["state"] for step in plan["steps"]] == ["Planned"] * 8
    assert plan["command"].endswith(" --yes")
    assert not room.cluster.names("fabricmaintenances")
    assert ui.post("actions/device-group", {"verb": "delete", "name": "rack"})["ok"]
    room.lab.expect(groups, ["training"])


def test_history_comes_from_the_daemons_or_from_prometheus(room, ui):
    def series(**arguments):
        return ui.get("history", counter="load", device="gpu-0001", **arguments)

    hour, minutes = series()["items"][0], series(range=300)["items"][0]
    assert len(hour["values"]) >= 60 and len(minutes["values"]) == 6
    assert minutes["start"] >= hour["start"] + 54 * 60
    longer = room.lab.wait_for(lambda: series(range=3601)["items"][0], "a scrape")
    assert len(longer["values"]) == 61 and any(longer["values"])
    assert refusal(ui, "GET", "history?counter=none&range=7200")[0] == 400


def test_a_missing_right_is_a_problem_and_not_an_empty_fabric(room):
    cluster = room.cluster
    kubeconfig = cluster.write_kubeconfig(
        {"token": cluster.tokens["admin"], "as": "eve"}
    )
    ui = Ui(room.lab, "--kubeconfig", kubeconfig)
    status, error = refusal(ui, "GET", "topology")
    assert status == 503 and "forbidden" in error
    assert not ui.get("state")["ready"]
    assert refusal(ui, "GET", "devices")[0] == 502

    kinds = ["fabrics", "fabricnodes", "switchendpoints", "scaleoutleafgroups"]
    cluster.grant("eve", ["list", "watch"], kinds)
    ui.wait_until_ready()
    assert len(ui.get("topology")["hosts"]) == 8
    assert "fabricalarms" in ui.get("alarms")["problems"][0]
    for route in "state", "daemons", "daemons/loads", "events", "report", "snapshot":
        assert cluster.tokens["admin"].encode() not in ui.request("GET", route).body
    assert ui.stop() == 0


def test_the_fabric_stays_as_stale_while_the_api_server_is_away(room, ui):
    def stale():
        topology = ui.get("topology")
        parts = topology["hosts"] + topology["switches"] + topology["links"]
        return len(parts), {part.get("stale", False) for part in parts}

    count, _ = stale()
    room.cluster.stop_apiserver()
    room.lab.expect(stale, (count, {True}))
    state = ui.get("state")
    assert state["ready"] and room.cluster.url in state["problems"][0]
    assert ui.get("device-groups")["items"] and ui.get("daemons/traffic")["items"]
    assert refusal(ui, "POST", "actions/undrain", {"name": "a"})[0] == 502

    room.cluster.start_apiserver()
    room.lab.expect(stale, (count, {False}))
    room.lab.expect(lambda: ui.get("state").get("problems"), None)
