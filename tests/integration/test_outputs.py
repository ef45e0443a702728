"""Each output against its real receiver. tests/unit/events/emitter makes the events."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
from pathlib import Path

from unifabric_lab import Authority
from unifabric_lab.prometheus import check_metrics
from unifabric_lab.receivers import (
    BASE_MIBS,
    DEFAULT_ENGINE_ID,
    Snmptrapd,
    Syslog,
    Webhook,
)

KEY = "unifabric.io/event"
LEAF = {"device": "leaf-1", "id": "0x00000000000000a1", "port": "7"}
HOST = {"device": "gpu-0001", "port": "mlx5_0"}
HOSTILE = 'a\nb\x1b[2J"}\\ %s <!channel> `$(x)` & é\u202e'
CLEAN = 'a b [2J"}\\ %s <!channel> `$(x)` & é?'


class Emitter:
    """Runs from a tree of its own, in which it must find the trap sender."""

    def __init__(self, lab, build, outputs, env=None, **config):
        self.lab = lab
        self.home = lab.mkdir("tree")
        (self.home / "bin").mkdir()
        (self.home / "libexec").symlink_to(lab.product.prefix / "libexec")
        program = shutil.copy(build / "tests/unit/events/emitter", self.home / "bin")
        self._base = {"nodeName": "sm-1", **config}
        self._name = f"{self.home.name}.yaml"
        self._output = self.home / "output"
        with self._output.open("wb") as stdout:
            self.process = lab.spawn(
                "emitter",
                [program, self._write(outputs)],
                env=env,
                product=True,
                stdin=subprocess.PIPE,
                stdout=stdout,
            )

    def _write(self, outputs):
        outputs = {"kubernetes": {"severity": "off"}, **outputs}
        return self.lab.write_config({**self._base, "outputs": outputs}, self._name)

    def _say(self, line):
        self.process.stdin.write(line.encode() + b"\n")
        self.process.stdin.flush()

    def emit(self, message, severity="minor", kind="Trap", **fields):
        event = {"message": message, "severity": severity, "kind": kind, **fields}
        self._say(json.dumps(event))

    def reload(self, outputs):
        self._write(outputs)
        self._say("reload")
        self.metrics()

    def metrics(self):
        def pages():
            return self._output.read_text().split("# EOF\n")

        count = len(pages())
        self._say("metrics")
        self.lab.wait_for(lambda: len(pages()) > count, "the metrics")
        return pages()[-2]

    def metric(self, name, output):
        series = f'unifabric_output_{name}{{output="{output}"'
        lines = [line for line in self.metrics().splitlines() if series in line]
        return sum(int(line.split()[-1]) for line in lines)

    def children(self):
        lists = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        return [int(pid) for path in lists for pid in path.read_text().split()]

    def close(self):
        self.process.stdin.close()
        assert self.process.wait() == 0


def messages(events, key="message"):
    return [event[key] for event in events]


def test_the_mib_passes_smilint(lab):
    mib = lab.product.prefix / "share/snmp/mibs/UNIFABRIC-MIB.txt"
    result = lab.run(["smilint", "--level=6", mib], env={"SMIPATH": str(BASE_MIBS)})
    assert result.stdout + result.stderr == ""


def test_each_output_gets_its_severities_as_plain_text(lab, build):
    authority = Authority(lab)
    webhook = Webhook(lab, authority.server("IP:127.0.0.1"))
    syslog, trapd = Syslog(lab), Snmptrapd(lab, "authCommunity log sesame")
    file = lab.dir / "events.jsonl"
    emitter = Emitter(
        lab,
        build,
        {
            "file": {"path": file},
            "syslog": {"severity": "critical", "socket": syslog.path},
            "webhook": {
                "url": f"{webhook.url}/hook?key=1",
                "tokenFile": lab.write("token", "first\n"),
                "caFile": authority.certificate,
            },
            "snmp": {
                "severity": "minor",
                "target": trapd.target,
                "community": "sesame",
            },
        },
    )
    emitter.metrics()
    assert emitter.children() == []

    hosts = [f"gpu-{number:04}" for number in range(64)]
    about = {"fabric": "default", "at": LEAF, "peer": HOST, "hosts": hosts}
    about |= {"alarm": "errors-1", "rule": "linkErrors"}
    emitter.emit("slight", "info")
    emitter.emit("odd", "warning")
    emitter.emit("bad")
    emitter.emit(HOSTILE, "critical", "AlarmRaised", **about)

    lab.expect(lambda: messages(webhook.events()), ["odd", "bad", CLEAN])
    lab.expect(lambda: messages(trapd.traps(), "Message"), ["bad", CLEAN])
    lab.expect(lambda: file.read_text().count("\n") if file.exists() else 0, 4)
    event = json.loads(file.read_text().splitlines()[-1])
    assert event.items() >= {**about, "reporter": "unifabric-import@sm-1"}.items()

    post = webhook.posts[-1]
    text = "critical AlarmRaised: `a b [2J\"}\\ %s &lt;!channel&gt; '$(x)' &amp; é?`"
    assert post.body == {**event, "text": text}
    assert (post.path, post.headers["Authorization"]) == ("/hook?key=1", "Bearer first")

    (line,) = lab.wait_for(syslog.lines, "a line")
    start = r"<26>\w{3} [ \d]\d \d\d:\d\d:\d\d unifabric-events\[\d+\]: "
    end = f"{event['id']} critical AlarmRaised: {CLEAN}"
    assert re.fullmatch(start + re.escape(end), line)

    plain, trap = trapd.traps()
    assert plain["Type"] == "unifabricEvent" and "Alarm" not in plain
    parts = [int(part) for part in re.findall(r"\d+", event["time"])]
    assert trap == {
        "Type": "unifabricAlarmRaised",
        "Id": event["id"],
        "Time": "{}-{}-{},{}:{}:{}.{},+0:0".format(*parts[:6], parts[6] // 100_000),
        "Severity": "critical",
        "Kind": "AlarmRaised",
        "Message": CLEAN,
        "Fabric": "default",
        "Device": "leaf-1",
        "Port": "7",
        "PeerDevice": "gpu-0001",
        "PeerPort": "mlx5_0",
        "HostCount": "64",
        "Hosts": ",".join(hosts[:28]),
        "Cluster": "",
        "Reporter": "unifabric-import@sm-1",
        "Alarm": "errors-1",
        "Rule": "linkErrors",
    }
    check_metrics(lab, emitter.metrics())

    # The sender shows no secret, has nothing of ours, and is replaced if it dies.
    (child,) = emitter.children()
    for name in ("cmdline", "environ"):
        assert b"sesame" not in Path(f"/proc/{child}/{name}").read_bytes()
    assert sorted(os.listdir(f"/proc/{child}/fd")) == ["0", "1", "2", "3"]
    lab.expect(emitter.metric, 2, "sent_events_total", "snmp")
    os.kill(child, signal.SIGKILL)
    lab.write("token", "second")
    emitter.emit("again")
    lab.expect(lambda: messages(trapd.traps(), "Message")[2:], ["again"])
    lab.expect(lambda: webhook.posts[-1].headers["Authorization"], "Bearer second")

    # It ends with its parent.
    (child,) = emitter.children()
    emitter.process.kill()

    def gone():
        try:
            return ") Z " in Path(f"/proc/{child}/stat").read_text()
        except OSError:
            return True

    lab.wait_for(gone, "the sender to end")


def test_a_webhook_that_fails_keeps_its_order_and_its_secret(lab, build):
    untrusted = Webhook(lab, Authority(lab).server("IP:127.0.0.1"))
    webhook, elsewhere = Webhook(lab), Webhook(lab)

    def to(url):
        url = url.replace("//", "//user:s3cret@") + "/s3cret?s3cret"
        return {"webhook": {"url": url}}

    emitter = Emitter(lab, build, to(f"http://127.0.0.1:{lab.free_port()}"))
    log = emitter.process.wait_for_log
    emitter.emit("one")
    emitter.emit("two", "critical")
    log("outputs.webhook: cannot connect to the server: Connection refused")
    emitter.reload(to(untrusted.url))
    log("certificate is not trusted")

    webhook.status, webhook.headers = 307, {"Location": elsewhere.url}
    emitter.reload(to(webhook.url))
    log("status 307, and no redirect is followed")
    webhook.status = 503
    lab.wait_for(lambda: [p.status for p in webhook.posts].count(503) >= 2, "a retry")
    webhook.status = 200
    lab.expect(lambda: messages(webhook.events()), ["one", "two"])
    log("outputs.webhook works again")

    webhook.status = 400
    emitter.emit("refused")
    log("an event is dropped: the server answered with status 400")
    webhook.status = None
    emitter.emit("hangs")
    lab.expect(lambda: webhook.posts[-1].body["message"], "hangs")
    assert emitter.metric("dropped_events_total", "webhook") == 1
    emitter.close()
    assert "stopping with 1 event unsent" in emitter.process.log()
    assert emitter.process.log().count("status 503") == 1
    assert "s3cret" not in emitter.process.log()
    assert elsewhere.posts == untrusted.posts == []


def test_a_webhook_uses_the_proxy_of_the_environment(lab, build):
    proxy, url = Webhook(lab), f"http://127.0.0.1:{lab.free_port()}/hook"
    emitter = Emitter(lab, build, {"webhook": {"url": url}}, {"http_proxy": proxy.url})
    emitter.emit("one")
    lab.expect(lambda: [post.path for post in proxy.posts], [url])


def test_snmp_v3_is_private_and_outlasts_a_restart(lab, build):
    trapd = Snmptrapd(
        lab,
        f"createUser -e {DEFAULT_ENGINE_ID} noc SHA-256 authsecret AES privsecret",
        "createUser -e 0x8000000001020304 noc SHA-256 authsecret AES privsecret",
        "authUser log noc priv",
    )
    user = (
        "defSecurityName noc\ndefSecurityLevel authPriv\n"
        "defAuthType SHA-256\ndefAuthPassphrase authsecret\n"
        "defPrivType AES\ndefPrivPassphrase privsecret\n"
    )
    file = lab.dir / "snmp.conf"
    outputs = {"snmp": {"target": trapd.target, "configFile": file}}
    emitter = Emitter(lab, build, outputs)

    emitter.emit("one")
    emitter.process.wait_for_log("snmp.conf: No such file or directory")
    lab.write("snmp.conf", "")
    emitter.process.wait_for_log("snmp.conf is empty")
    lab.write("snmp.conf", user + "defVersoin 3\n")
    emitter.process.wait_for_log("Unknown token: defVersoin")
    lab.write("snmp.conf", user)
    lab.expect(lambda: messages(trapd.traps(), "Message"), ["one"])
    lab.write("snmp.conf", user + "defVersion 3\nexactEngineID 0x8000000001020304\n")
    emitter.emit("two")
    lab.expect(lambda: messages(trapd.traps(), "Message"), ["one", "two"])

    with socket.socket(type=socket.SOCK_DGRAM) as wire:
        wire.bind(("127.0.0.1", 0))
        wire.settimeout(30)
        outputs["snmp"]["target"] = f"127.0.0.1:{wire.getsockname()[1]}"
        emitter.reload(outputs)
        emitter.emit("in confidence")
        packet = wire.recv(65536)
    assert b"in confidence" not in packet
    # After the engine's ID come its boots and its time, which is the time of day.
    after = packet.partition(bytes.fromhex("8000000001020304"))[2]
    assert after[:5] == bytes([2, 1, 1, 2, 4])
    assert abs(int.from_bytes(after[5:9], "big") - file.stat().st_mtime) < 150
    emitter.close()
    assert "secret" not in emitter.process.log()


def test_kubernetes_events(lab, cluster, build):
    def stored():
        items = cluster.list("events", labelSelector=KEY)
        return {item["message"]: item for item in items}

    def clusters(kubeconfig):
        nowhere = {"server": f"https://127.0.0.1:{lab.free_port()}"}
        return [
            {"name": "east", "kubeconfig": kubeconfig},
            {"name": "west", "kubeconfig": cluster.write_kubeconfig(cluster=nowhere)},
        ]

    # The plain hook's identity is as an old role would be: it may not create them.
    kubeconfig = lab.write("kubeconfig", cluster.identity("hook").read_text())
    outputs = {"kubernetes": {"severity": "info"}}
    emitter = Emitter(lab, build, outputs, clusters=clusters(kubeconfig))
    emitter.emit("west only", cluster="west")
    emitter.emit(HOSTILE, "warning", "LinkDown", at=LEAF, peer=HOST, cluster="east")
    emitter.emit("switch", "critical", "SwitchDown", at=LEAF)
    emitter.emit("alarm", kind="AlarmRaised", at=LEAF, alarm="errors-1")
    emitter.emit("fabric", "info", "SubnetManagerChanged", fabric="default")
    emitter.emit("nothing", at={"device": "Not A Name/.."})
    emitter.process.wait_for_log("rbac.yaml")
    emitter.process.wait_for_log("outputs.kubernetes of west: cannot reach")

    lab.write("kubeconfig", cluster.identity("opensm").read_text())
    emitter.reload(outputs)

    def subjects():
        found = {text: item["involvedObject"] for text, item in stored().items()}
        return {text: f"{to['kind']}/{to['name']}" for text, to in found.items()}

    expected = {
        CLEAN: "FabricNode/gpu-0001",
        "switch": "SwitchEndpoint/ib-00000000000000a1",
        "alarm": "FabricAlarm/errors-1",
        "fabric": "Fabric/default",
        "nothing": "Lease/unifabric-leader",
    }
    lab.expect(subjects, expected)
    assert emitter.process.log().count("rbac.yaml") == 1
    item = stored()[CLEAN]
    event = json.loads(item["metadata"]["annotations"][KEY])
    assert (event["message"], event["at"], event["cluster"]) == (CLEAN, LEAF, "east")
    assert item["metadata"]["labels"] == {KEY: "warning"}
    assert (item["type"], item["reason"]) == ("Warning", "LinkDown")
    assert item["lastTimestamp"] == event["time"][:19] + "Z"
    assert stored()["fabric"]["type"] == "Normal"
    shown = cluster.kubectl("-n", "unifabric", "events", "--for", "fabricnode/gpu-0001")
    assert "LinkDown" in shown.stdout and "SwitchDown" not in shown.stdout
    emitter.close()
    assert "of west: stopping with 5 events unsent" in emitter.process.log()
