"""The commands alarms, events and top, and how they reach the daemons."""

import base64
import contextlib
import csv
import fcntl
import http.server
import io
import itertools
import json
import os
import pty
import re
import select
import signal
import ssl
import struct
import termios
import threading
from datetime import datetime, timedelta, timezone

import pytest
import yaml
from switches import Site

from unifabric_lab import FatTree, InfiniBand, format_scan
from unifabric_lab.opensm import PERFMGR
from unifabric_lab.pki import Authority

HOSTILE = "=a\x1b[2J\x1b]0;x\x07\u009b1m\u202e%s%n"
CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
SECRET, TOKEN = "unifabric-endpoint", "t" * 32


def ago(**span):
    return (datetime.now(timezone.utc) - timedelta(**span)).strftime("%FT%TZ")


def set_status(cluster, resource, name, **status):
    patch = json.dumps({"status": status})
    cluster.kubectl(
        "patch", resource, name, "--subresource=status", "--type=merge", "-p", patch
    )


@pytest.fixture
def cli(lab, cluster):
    def run(*args, **options):
        return lab.cli(*args, "--kubeconfig", cluster.operator, **options)

    return run


def test_alarms_are_listed_filtered_and_acted_on(lab, cluster, cli):
    def names(*flags):
        items = cli("alarms", "-o", "json", *flags).json()["items"]
        return [item["metadata"]["name"] for item in items]

    def spec(name):
        return cluster.get("fabricalarms", name).get("spec", {})

    assert "No alarms." in cli("alarms").stderr
    leaf = {"device": "leaf-1", "id": "0x0002c90300000001"}
    for name, status in {
        "cable": dict(severity="minor", at={"device": "gpu-1"}, peer=leaf),
        "dead": dict(severity="critical", hosts=["gpu-2"], since=ago(hours=3)),
        "gone": dict(severity="critical", state="Cleared"),
        "odd": dict(severity="warning", at={"device": HOSTILE}, message=HOSTILE),
    }.items():
        cluster.create("fabricalarms", name)
        status = {"state": "Active", "since": ago(minutes=5), **status}
        set_status(cluster, "fabricalarms", name, **status)
    cluster.create("fabricalarms", "unborn")

    assert names() == ["dead", "cable", "odd", "gone"]
    assert names("--severity", "minor", "--since", "1h") == ["cable", "gone"]
    assert names("--until", ago(hours=1)) == ["dead"]
    assert names("--device", "GPU-*") == ["dead", "cable"]
    assert names("--device", "2c90300000001") == ["cable"]
    stored = cluster.get("fabricalarms", "odd")
    stored["metadata"].pop("managedFields", None)
    assert cli("alarms", "odd", "-o", "json").json() == {"items": [stored]}
    for form in "table", "wide", "csv", "json", "yaml":
        listed = cli("alarms", "-o", form)
        assert not CONTROLS.search(listed.stdout)
        assert "no leader is alive" in listed.stderr

    refusal = cli("alarms", "ack", "cable", "dedd", status=2).stderr
    assert "did you mean 'dead'" in refusal and spec("cable") == {}
    for verb, words in ("ack", "acknowledged until"), ("silence", "silenced until"):
        assert f"would be {words}" in cli("alarms", verb, "cable", "--dry-run").stdout
    assert spec("cable") == {}
    cli("alarms", "ack", "cable", "dead", "--comment", 'say "hi"')
    said = cli("alarms", "silence", "cable", "--for", "2h").stdout
    until = spec("cable")["silencedUntil"]
    assert said == f"alarm/cable: silenced until {until}\n"
    assert ago(minutes=-100) < until <= ago(hours=-2, seconds=-1)
    cli("snapshot", "-f", "saved.json")
    assert names("--from", "saved.json") == names()
    cli("alarms", "unack", "cable", "--from", "saved.json", status=2)
    rows = list(csv.DictReader(io.StringIO(cli("alarms", "-o", "csv").stdout)))
    assert rows[1]["STATUS"] == "Active,Acknowledged,Silenced,Stale"
    assert rows[1]["COMMENT"] == 'say "hi"'
    assert rows[2]["DEVICE"].startswith("'=a")
    cli("alarms", "unack", "cable")
    assert spec("cable") == {"silencedUntil": until, "comment": 'say "hi"'}
    cli("alarms", "unsilence", "cable")
    assert spec("cable") == {}

    cluster.delete("customresourcedefinitions", "fabricalarms.unifabric.io")
    advice = "has no FabricAlarm CRD: run 'kubectl apply -f"
    lab.wait_for(lambda: advice in cli("alarms", status=None).stderr, "the advice")


@pytest.mark.parametrize(
    "args, words",
    [
        ("alarms --severity major", "not info, warning, minor or critical"),
        ("alarms ack", "takes the names of alarms"),
        ("alarms ack a --device b", "and no filter"),
        ("alarms ack a --for 1h", "only with silence"),
        ("alarms silence a --for 0", "at least 1s"),
        ("events --since yesterday", "neither a duration"),
        ("events --since 1h --until 2h", "--since is later"),
        ("events --endpoint file:///dev/null", "not a URL such as"),
        ("events", "or name a daemon with --endpoint"),
        ("top -o csv", "no CSV"),
        ("top --interval 1ms", "at least 100ms"),
        ("top --token-file /nonexistent", "--token-file: "),
    ],
)
def test_bad_usage_is_explained(lab, args, words):
    assert words in lab.cli(*args.split(), status=2).stderr


class Terminal:
    """A command on a pseudo-terminal."""

    def __init__(self, lab, args, rows, columns, **env):
        self.lab, self.seen = lab, b""
        self.ours, self.theirs = pty.openpty()
        self.modes = termios.tcgetattr(self.theirs)
        self.set_size(rows, columns)
        with open(self.theirs, "wb", closefd=False) as out:
            self.process = lab.spawn(
                "top",
                [lab.product.cli, *args],
                env={"TERM": "xterm", **env},
                product=True,
                stdin=self.theirs,
                stdout=out,
            )

    def set_size(self, rows, columns):
        size = struct.pack("HHHH", rows, columns, 0, 0)
        fcntl.ioctl(self.ours, termios.TIOCSWINSZ, size)

    def read(self):
        while select.select([self.ours], [], [], 0)[0]:
            self.seen += os.read(self.ours, 1 << 16)
        return self.seen.decode(errors="replace")

    def frame(self):
        """Return the rows of the last frame that is known to be whole."""
        frames = self.read().split("\x1b[1H\x1b[K")
        assert len(frames) > 2
        return re.split(r"\x1b\[\d+H\x1b\[K", re.sub(r"\x1b\[[\d;]*m", "", frames[-2]))

    def wait_for(self, words, rows, columns):
        def shown():
            frame = self.frame()
            assert len(frame) == rows and max(map(len, frame)) <= columns, frame
            assert words in " ".join(" ".join(frame).split()), frame
            return frame

        return self.lab.wait_for(shown, words)

    def expect_restored(self):
        self.lab.wait_for(lambda: self.read().endswith("\x1b[?1049l"), "the old screen")
        assert self.process.wait() == 0
        assert termios.tcgetattr(self.theirs) == self.modes
        os.close(self.ours)
        os.close(self.theirs)


def test_top_shows_a_hot_spot(lab, cluster, cli):
    assert "nothing reads a fabric's counters" in cli("top", status=3).stderr
    tree = FatTree(hosts=4, rails=1, hosts_per_leaf=2)
    ib = InfiniBand(lab, tree)
    ib.describe("leaf-002", "ev\x1b[2Jil\x07", trap=False)
    spec = {"devices": ["gpu-000[3-4]", "nfs-9"]}
    cluster.create("devicegroups", "right", spec=spec)
    sm = ib.opensm(cluster, **PERFMGR)
    steps = itertools.count(1)

    def heat():
        words = next(steps) * 10**9
        ib.set_counters("gpu-0003 mlx5_0", PortXmitData=words, PortXmitWait=words // 64)

    def leads():
        heat()
        (item,) = cli("top", "-o", "json", status=None).json()["items"]
        assert item["servers"]["bandwidth"] and item["servers"]["congestion"]
        assert item["servers"]["bandwidth"][0]["device"] == "gpu-0003"
        assert item["servers"]["congestion"][0]["device"] == "gpu-0003"
        return True

    def printed(pattern, *flags):
        def matches():
            heat()
            text = cli("top", *flags, status=None).stdout
            assert re.search(pattern, text, re.M), text
            return text

        return lab.wait_for(matches, pattern)

    lab.wait_for(lambda: sm.url in json.dumps(cluster.list("fabrics")), "the endpoint")
    lab.wait_for(lambda: cli("top", "-o", "json").json()["items"], "a source")
    lab.wait_for(leads, "the hot spot")
    text = printed(
        r"^server_to_leaf .* Gb/s .* gpu-0003:mlx5_0 +gpu-0003:mlx5_0$[\s\S]*"
        r"^SERVER .*\ngpu-0003 .* Gb/s +gpu-0003 [\s\S]*^ev \[2Jil "
    )
    assert not CONTROLS.search(text)
    printed(r"^right +ib0 \(subnet\) +2 +2 .* Gb/s .*\n.* nfs-9$", "--group", "r*")
    assert "no daemon knows" in cli("top", "--group", "left", status=2).stderr

    args = "top", "--interval", "100ms", "--endpoint", sm.url
    coloured = Terminal(lab, args, 24, 80)
    coloured.wait_for("SWITCH BANDWIDTH", 24, 80)
    coloured.set_size(10, 50)
    coloured.process.signal(signal.SIGWINCH)
    coloured.wait_for("j, k: scroll", 10, 50)

    def scrolled():
        os.write(coloured.ours, b"jj")
        return any(row.startswith("GROUP") for row in coloured.frame())

    lab.wait_for(scrolled, "the last lines")
    os.write(coloured.ours, b"q")
    coloured.expect_restored()
    assert b"\x1b[1m" in coloured.seen and b"\x1b[2J" not in coloured.seen

    plain = Terminal(lab, args, 24, 80, NO_COLOR="1")
    plain.wait_for("server_to_leaf", 24, 80)
    sm.process.signal(signal.SIGTERM)
    plain.wait_for("cannot connect", 24, 80)
    lab.wait_for(lambda: "ib0 (" not in str(plain.frame()), "the old figures to go")
    plain.process.signal(signal.SIGINT)
    plain.expect_restored()
    assert not re.search(rb"\x1b\[[\d;]*m", plain.seen)

    sm.stop()
    refusal = cli("top", status=3).stderr
    assert "works only on the daemon's own machine" in refusal


def test_events_are_followed_through_restarts(lab, cluster, cli):
    tree = FatTree(hosts=4, rails=2, hosts_per_leaf=2)
    ib = InfiniBand(lab, tree)
    for host in tree.hosts:
        cluster.add_node(host)
    # So a link that comes up is told only by the daemon, and one that goes down twice.
    sm = ib.opensm(cluster, {"outputs": {"kubernetes": {"severity": "warning"}}})
    lab.wait_for(lambda: len(cluster.label_values()) == 4, "four labels")
    lab.wait_for(lambda: "PerfMgr" in cli("top", status=None).stdout, "what to turn on")
    log = lab.dir / "followed"
    args = "events", "--follow", "-o", "json", "--kubeconfig", cluster.operator
    with log.open("wb") as out:
        follower = lab.spawn(
            "events", [lab.product.cli, *args], product=True, stdout=out
        )

    def followed():
        return [json.loads(line) for line in log.read_text().split("\n")[:-1]]

    def links(events):
        kinds = "LinkDown", "LinkUp"
        return [(e["kind"], *e["hosts"]) for e in events if e["kind"] in kinds]

    def listed(*flags):
        return links(cli("events", "-o", "json", *flags).json()["items"])

    story = []

    def happens(change, kind, host):
        change(f"{host} mlx5_1")
        story.append((kind, host))
        lab.expect(lambda: links(followed()), story)

    def wait_for_first_sync():
        """What changes before the leader has judged alarms once is no news."""
        cluster.create("fabricalarms", "stray")
        set_status(cluster, "fabricalarms", "stray", state="Active", rule="linkDown")
        lab.wait_for(lambda: not cluster.exists("fabricalarms", "stray"), "the leader")

    wait_for_first_sync()
    happens(ib.pull, "LinkDown", "gpu-0002")
    happens(ib.plug, "LinkUp", "gpu-0002")
    assert listed() == story
    assert listed("--device", "gpu-0001") == []
    lab.expect(listed, story[:1], "--severity", "warning", "--device", "leaf-00?")
    alone = lab.cli("events", "--endpoint", sm.url).stdout
    assert re.search(r"^20\S+Z +warning +LinkDown +.*gpu-0002", alone, re.M)

    lab.wait_for(lambda: "LinkDown" in json.dumps(cluster.list("events")), "an Event")
    sm.stop()
    follower.wait_for_log("events may be missing: fabric ib0")
    assert listed() == story[:1]
    cluster.stop_apiserver()
    try:
        follower.wait_for_log("reading events: ")
    finally:
        cluster.start_apiserver()
    follower.wait_for_log("reading events works again")
    sm.start()
    wait_for_first_sync()
    happens(ib.pull, "LinkDown", "gpu-0003")
    happens(ib.plug, "LinkUp", "gpu-0003")
    assert follower.stop() == 0
    ids = [event["id"] for event in followed()]
    assert len(ids) == len(set(ids))


def encoded(values):
    return {k: base64.b64encode(v.encode()).decode() for k, v in values.items()}


def test_top_finds_the_hook_that_follows_switches_over_tls(lab, cluster, cli):
    authority = Authority(lab)
    pair = authority.server("DNS:daemon")
    keys = {"tls.crt": pair.certificate.read_text(), "tls.key": pair.key.read_text()}
    cluster.create("secrets", SECRET, data=encoded({"token": TOKEN, **keys}))
    keys = {"ca.crt": authority.certificate.read_text(), "serverName": "daemon"}
    cluster.create(
        "secrets", f"{SECRET}-client", data=encoded({"token": TOKEN, **keys})
    )
    cluster.create(
        "rolebindings",
        SECRET,
        roleRef={"kind": "Role", "name": SECRET},
        subjects=[{"kind": "Group", "name": "lab:leader"}],
    )
    site = Site(lab, cluster)
    site.follow(site.leaf("leaf-1"))
    metrics = {"port": lab.free_port(), "interval": "1s", "secretName": SECRET}
    site.start_hook({"metrics": metrics})
    url = f"https://127.0.0.1:{metrics['port']}"
    lab.expect(lambda: site.status("leaf-1")["endpoint"], url)
    lab.wait_for(
        lambda: "ethernet (switches): " in cli("top", status=None).stdout, "it"
    )
    assert "no fabric 'ib0'" in cli("top", "--fabric", "ib0", status=2).stderr


class Impostor(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.tokens.append(self.headers["Authorization"])
        self.server.routes.append(self.path)
        status, body = self.server.answer
        self.send_response(status)
        self.send_header("Location", self.path)
        self.end_headers()
        with contextlib.suppress(OSError):
            self.wfile.write(body.encode())

    def log_message(self, *args):
        pass


@contextlib.contextmanager
def impostor(pair=None):
    """A server on loopback that gives any answer, and notes the tokens that it gets."""
    server = http.server.HTTPServer(("127.0.0.1", 0), Impostor)
    server.tokens, server.answer = [], (200, '{"items": []}')
    server.routes = []
    server.url = f"http{'s' * bool(pair)}://127.0.0.1:{server.server_port}"
    if pair:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(pair.certificate, pair.key)
        server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, args=(0.05,)).start()
    with server:
        try:
            yield server
        finally:
            server.shutdown()


def test_a_report_asks_for_the_inventory_once(lab):
    scan = lab.write("scan.txt", format_scan(FatTree(hosts=2, rails=1)))
    with impostor() as server:
        page = lab.cli("report", "--from", scan, "--endpoint", server.url).stdout
    assert sum("/inventory?" in route for route in server.routes) == 1
    assert page.count("the firmware, cables and partitions of fabric ib0") == 2


def test_the_token_goes_only_to_whom_the_ca_vouches_for(lab, cluster, cli):
    ours, other = Authority(lab), Authority(lab)
    cluster.create("fabrics", "ib0")

    def ask(url, *flags):
        set_status(cluster, "fabrics", "ib0", endpoint=url)
        return cli("events", *flags).stderr

    def store(**keys):
        cluster.patch("secrets", f"{SECRET}-client", {"data": encoded(keys)})

    with (
        impostor(ours.server("DNS:daemon")) as true,
        impostor(other.server("DNS:daemon")) as false,
        impostor() as plain,
    ):
        assert "no Secret unifabric/unifabric-endpoint-client" in ask(true.url)
        cluster.create("secrets", "unifabric-endpoint-client")
        store(token=TOKEN)
        assert "the token is not sent" in ask(true.url)
        store(**{"ca.crt": ours.certificate.read_text()})
        assert "certificate is not trusted" in ask(true.url)
        store(serverName="daemon")
        assert "certificate is not trusted" in ask(false.url)
        assert "only over https" in ask(plain.url.replace("127.0.0.1", "0.0.0.0"))
        assert true.tokens == false.tokens == plain.tokens == []
        assert "warning" not in ask(plain.url) + ask(true.url)
        assert plain.tokens == [None] and true.tokens == [f"Bearer {TOKEN}"]

        files = "--token-file", lab.write("token", "other\n"), "--server-name", "daemon"
        files += "--ca-file", other.certificate
        lab.cli("events", "--endpoint", false.url, "--endpoint", plain.url, *files)
        assert plain.tokens == [None, None] and false.tokens == ["Bearer other"]

        # A hook that leads is asked too.
        cluster.create("fabricnodes", "gpu-1")
        set_status(cluster, "fabricnodes", "gpu-1", endpoint=plain.url)
        holder = {"holderIdentity": "unifabric-lldpd-hook@gpu-1/7-abcd"}
        life = {"renewTime": ago()[:-1] + ".000000Z", "leaseDurationSeconds": 3600}
        cluster.create("leases", "unifabric-leader", spec={**holder, **life})
        plain.answer = 200, '{"items": [{"id": "a-1", "kind": "OfTheLeader"}]}'
        assert "OfTheLeader" in cli("events").stdout


def test_answers_are_not_trusted(lab):
    with impostor() as server:

        def run(command, status, body, *flags, exits=3):
            server.answer = status, body
            result = lab.cli(command, "--endpoint", server.url, *flags, status=exits)
            assert not CONTROLS.search(result.stdout + result.stderr)
            return result

        assert "answered 302" in run("events", 302, "").stderr
        assert len(server.tokens) == 1
        refusal = json.dumps({"error": f"do this {HOSTILE}"})
        assert "answered 403: do this" in run("top", 403, refusal).stderr
        for body in "<html>", '{"items": 7}', "[" * 5000:
            assert "not that of a Unifabric daemon" in run("top", 200, body).stderr
        assert "limit of 500,000" in run("events", 200, "[1" + ",1" * 10**6).stderr
        assert "limit of 64 MiB" in run("events", 200, " " * (65 << 20)).stderr

        texts = dict.fromkeys(("id", "kind", "message", "fabric", "problem"), HOSTILE)
        body = json.dumps({"items": [7, None, texts, texts]})
        for command, form in itertools.product(("events", "top"), ("wide", "json")):
            assert "%s%n" in run(command, 200, body, "-o", form, exits=0).stdout
        flags = "--follow", "--until", "0", "-o", "yaml"
        (event,) = yaml.safe_load_all(run("events", 200, body, *flags, exits=0).stdout)
        assert event["kind"].endswith("%s%n")
