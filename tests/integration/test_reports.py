"""report and support-bundle."""

import base64
import html.parser
import itertools
import json
import os
import re
import signal
import tarfile

import pytest
import yaml

from unifabric_lab import FatTree, InfiniBand, format_scan
from unifabric_lab.api import ApiError, Client
from unifabric_lab.opensm import PERFMGR

HOSTILE = "<img src=x onerror=alert(1)>"
QUOTED = "a' onfocus='b' </style>&lt;"
TAGS = set(
    "html head meta title style body header nav section footer div span a b i p br h1 "
    "h2 h3 h4 code small table thead tbody tr th td details summary figure figcaption "
    "svg path".split()
)
ATTRIBUTES = set(
    "lang charset http-equiv name content class id href title open style viewbox d "
    "preserveaspectratio role aria-label".split()
)


class Page(html.parser.HTMLParser):
    """The text of each section. It must be well nested, and run and load nothing."""

    def __init__(self, text):
        super().__init__()
        self.open, self.words, self.section = [], {"top": []}, "top"
        assert not re.search(r"url\(|@import", text)
        self.feed(text)
        assert not self.open

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        assert tag in TAGS and attributes.keys() <= ATTRIBUTES
        assert attributes.get("href", "#").startswith("#")
        if tag == "section":
            self.section = attributes["id"]
        if tag not in ("meta", "br"):
            self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        if "style" not in self.open:
            self.words.setdefault(self.section, []).extend(data.split())

    def __getitem__(self, section):
        return " ".join(self.words[section])


@pytest.fixture
def tree():
    return FatTree(hosts=4, rails=2, hosts_per_leaf=2, uplinks=1)


def test_reports_of_scans_tell_what_changed(lab, tree):
    folder = lab.dir / "pages"

    def report(*flags):
        scan = lab.write("scan.txt", format_scan(tree))
        said = lab.cli("report", "--from", scan, "--dir", folder, *flags).stderr
        return Page((folder / "latest.html").read_text()), said

    first = lab.write("first.txt", format_scan(tree))
    page, _ = report()
    assert "No fault was found" in page["top"] and "Hosts 4 0 unhealthy" in page["top"]
    assert "this is the first report" in page["changes"]
    assert "a file holds no counters" in page["traffic"]
    assert "are in no scan" in page["alarms"]
    assert "(400 Gb/s) below and 1 link (200 Gb/s) above" in page["findings"]

    saved = lab.write("saved.json", (folder / "latest.snapshot.json").read_text())
    leaf, nic = tree["leaf-001"].guid, tree["gpu-0001 mlx5_0"].port_guid()
    tables = lab.write(
        "tables",
        f"Unicast lids [0-9] of switch Lid 1 guid {leaf:#018x} ('leaf-001'):\n"
        f"0x0009 030 # Channel Adapter portguid {nic:#018x}: 'gpu-0001 mlx5_0'\n"
        "9 lids dumped\n",
    )
    page = Page(lab.cli("report", "--from", saved, "--routes", tables).stdout)
    assert "as of" in page["top"] and "LID is known for 7 host" in page["findings"]

    tree["leaf-001"].description = HOSTILE
    tree["leaf-002"].description = QUOTED
    tree.cable("leaf-001", "leaf-001")
    page, _ = report()
    assert "Needs attention" in page["top"]
    assert f"leaf-001 {HOSTILE}" in page["changes"] and QUOTED in page["changes"]
    assert f"{HOSTILE}/" in page["findings"] and "loopback-cable" in page["findings"]
    assert "nothing changed" in report()[0]["changes"]
    page = Page(lab.cli("report", "--from", "scan.txt", "--baseline", first).stdout)
    assert "2 renamed" in page["changes"]

    old = [f"report-2020010{day}T060000Z.html" for day in (1, 2, 3)]
    others = ["report-99990101T060000Z.html", "report-notes.html"]
    for path in folder.glob("report-*"):
        path.unlink()
    for name in old + others:
        (folder / name).touch()
    (folder / "latest.snapshot.json").write_text('{"formatVersion": 1, ')
    page, said = report("--keep", "2")
    assert "cut short" in page["changes"] and "cut short" in said
    kept, new, *rest = sorted(folder.glob("report-*"))
    assert [path.name for path in (kept, *rest)] == [old[-1], *others]
    assert new.read_text() == (folder / "latest.html").read_text()

    links = [folder / "latest.html", folder / "latest.snapshot.json"]
    for path in links:
        path.unlink()
        path.symlink_to(saved)
    before = saved.read_text()
    assert "not a regular file" in report()[0]["changes"]
    assert saved.read_text() == before and not any(p.is_symlink() for p in links)

    for (
        flag
    ) in "--baseline=none --keep=0 --output=json --plan=none --skip=none".split():
        lab.cli("report", "--from", first, "--dir", "unmade", flag, status=2)
    assert not (lab.dir / "unmade").exists()


def test_a_daily_report_needs_no_right_to_write(lab, cluster, tree):
    ib = InfiniBand(lab, tree)
    ib.describe("leaf-001", HOSTILE, trap=False)
    ib.opensm(cluster, **PERFMGR)
    kubeconfig, path = lab.dir / "report.kubeconfig", lab.dir / "fabric.html"
    flags = "--role", "report", "--name", "daily", "--kubeconfig", cluster.kubeconfig
    assert "warning" not in lab.cli("credentials", *flags, "-f", kubeconfig).stderr
    memory, steps = lab.dir / "fabric.snapshot.json", itertools.count(1)

    def shows(*flags, **parts):
        flags = "-f", path, "--kubeconfig", kubeconfig, *flags
        result = lab.cli("report", *flags, status=None)
        assert result.returncode == 0 and "warning" not in result.stderr, result.stderr
        page = Page(path.read_text())
        for section, pattern in parts.items():
            assert re.search(pattern, page[section]), page[section]
        return True

    lab.wait_for(lambda: shows(top="No fault was found Hosts 4 "), "the hosts")
    healthy = lab.write("healthy.json", memory.read_text())
    ib.pull("gpu-0002 mlx5_0")

    def shows_the_faults():
        step, name = next(steps), re.escape(HOSTILE)
        counters = dict(PortXmitData=step * 10**9, SymbolErrorCounter=step * 100)
        ib.set_counters("gpu-0001 mlx5_0", **counters)
        memory.write_text(healthy.read_text())
        return shows(
            health="gpu-0002 LinkDown",
            alarms=rf"linkErrors [^:]*{name}.* new",
            traffic=rf"Sent peak [1-9].*Busiest hosts In and out gpu-0001 .*{name}"
            ".*Errors in the last hour .*gpu-0001/mlx5_0",
            changes="1 degraded",
        )

    lab.wait_for(shows_the_faults, "the faults")
    cleared = "No alarm is active. Cleared since .* linkErrors"
    shows("--from", healthy, top="as of", alarms=cleared, changes="1 recovered")

    settings = yaml.safe_load(kubeconfig.read_text())
    token = settings["users"][0]["user"]["token"]
    client = Client(cluster.port, cluster.ca.certificate, token)
    with pytest.raises(ApiError, match="forbidden"):
        client.delete("fabricnodes", "gpu-0001")
    for kind in "clusterroles", "roles":
        rules = cluster.get(kind, "unifabric-report")["rules"]
        assert {verb for rule in rules for verb in rule["verbs"]} == {"get", "list"}

    before = memory.read_text()
    away = kubeconfig.read_text().replace(f":{cluster.port}", f":{lab.free_port()}")
    lab.cli("report", "-f", path, "--kubeconfig", lab.write("away", away), status=3)
    page = Page(path.read_text())
    assert "could not be read" in page["top"] and "cannot reach" in page["health"]
    assert memory.read_text() == before
    lab.cli("credentials", *flags, "--revoke")


class Host:
    """One with no RDMA device, where stand-ins take the place of system programs."""

    def __init__(self, lab):
        self.lab, self.bin = lab, lab.mkdir("bin")
        self.env = {"PATH": f"{self.bin}:{os.environ['PATH']}"}
        self.config = {
            "sysfsRoot": str(lab.mkdir("sys")),
            "ceph": {"hostRoot": str(lab.mkdir("root"))},
            "kubernetes": {"kubeconfig": str(lab.dir / "none")},
        }
        self.archive = lab.mkdir("out") / "a:b.tar.gz"
        for name in "journalctl", "kubectl", "ibdiagnet":
            self.install(name, "")

    def install(self, name, script):
        (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.bin / name).chmod(0o755)

    def arguments(self, config, *flags):
        return "support-bundle", "--config", config, "-f", self.archive, *flags

    def bundle(self, config, *flags):
        self.lab.cli(*self.arguments(config, *flags), env=self.env)
        assert list(self.archive.parent.iterdir()) == [self.archive]
        assert self.archive.stat().st_mode & 0o777 == 0o600
        with tarfile.open(self.archive) as archive:
            assert all(each.isfile() or each.isdir() for each in archive)
            return {
                each.name.partition("/")[2]: archive.extractfile(each).read().decode()
                for each in archive
                if each.isfile()
            }


def test_a_bundle_holds_no_secret(lab, cluster, tree):
    """Each is planted where it belongs, and leaked with no name into every log."""
    host = Host(lab)
    names = (
        "community webhook-login webhook-path webhook-query webhook-token snmp-auth "
        "snmp-priv api-token exec-argument exec-variable other-token proxy-login "
        "plugin-option torn-token torn-path"
    ).split()
    words = {name: f"Zq{i}-{name}-7Xk" for i, name in enumerate(names)}
    keys = {
        name: 0x1A2B3C4D5E6F7081 + i
        for i, name in enumerate(["m_key", "sm_key", "sa_key", "cc_key", "am_key"])
    }
    pem = cluster.ca.client("someone").key.read_text()
    # These are known only by their form, by a name, or not at all.
    strangers = {
        "switch password": "Zq-switch-password",
        "comment": "Zq-in-a-comment",
        "port's key": "77aa88bb99cc0011",
        "private key": pem.splitlines()[1],
        "its base64": base64.b64encode(pem.encode()).decode()[60:120],
        "ceph": base64.b64encode(b"\1\0" + bytes(range(26))).decode(),
    }
    jwt = cluster.service_account_token("somebody")

    def secret(name, **values):
        data = {k: base64.b64encode(v.encode()).decode() for k, v in values.items()}
        cluster.create("secrets", name, data=data)

    authority = cluster.ca.certificate.read_text()
    secret(
        "unifabric-endpoint-client", token=words["api-token"], **{"ca.crt": authority}
    )
    secret("switch", username="admin", password=strangers["switch password"])
    spec = {"connection": {"host": "127.0.0.1", "gnmi": {"secretName": "switch"}}}
    cluster.create("switchendpoints", "leaf", spec=spec)

    kubeconfig = yaml.safe_load(cluster.kubeconfig.read_text())
    plugin = {
        "args": ["--client-secret", words["exec-argument"]],
        "env": [{"name": "AWS_SESSION_TOKEN", "value": words["exec-variable"]}],
    }
    kubeconfig["users"] += [
        {"name": "plugin", "user": {"exec": plugin}},
        {"name": "other", "user": {"token": words["other-token"]}},
    ]
    proxy = {"proxy-url": f"http://me:{words['proxy-login']}@127.0.0.1:1"}
    kubeconfig["clusters"].append({"name": "other", "cluster": proxy})
    torn = 'token: {torn-token}\n  ]"url": "https://127.0.0.1/{torn-path}"\n'
    host.env["KUBECONFIG"] = str(lab.write("no-yaml", torn.format(**words)))
    own_token = kubeconfig["users"][0]["user"]["token"]
    url = "https://me:{webhook-login}@127.0.0.1:{0}/{webhook-path}?k={webhook-query}"
    snmp = 'defAuthPassphrase {snmp-auth}\r\ndefPrivPassphrase "{snmp-priv}"\n'
    outputs = {
        "webhook": {
            "severity": "off",
            "url": url.format(lab.free_port(), **words),
            "tokenFile": str(lab.write("token", words["webhook-token"] + "\n")),
        },
        "snmp": {
            "community": words["community"],
            "configFile": str(lab.write("snmp.conf", snmp.format(**words))),
        },
    }
    cluster.create(
        "configmaps",
        "unifabric-leader",
        data={"unifabric.yaml": json.dumps({"outputs": outputs})},
    )

    leak = lab.write(
        "leak",
        "".join(f"leaked {word} here\n" for word in (*words.values(), own_token, jwt))
        + "".join(f"{k:#018x} {k:X} {k}\n" for k in keys.values())
        + f"gNMI: password={strangers['switch password']}\n{pem}"
        + f"{base64.b64encode(pem.encode()).decode()}\n{strangers['ceph']}\nthe end\n",
    )
    ib = InfiniBand(lab, tree)
    settings = {
        **host.config,
        "kubernetes": {"kubeconfig": str(lab.write("kc", json.dumps(kubeconfig)))},
        "outputs": {**outputs, "file": {"path": str(leak), "severity": "off"}},
    }
    ours = {name: hex(key) for name, key in keys.items() if name != "am_key"}
    sm = ib.opensm(cluster, settings, **ours)
    lab.wait_for(lambda: cluster.statuses("fabrics")["ib0"]["endpoint"], "the plugin")
    lab.wait_for(lambda: len(cluster.names("fabricnodes")) == 4, "the hosts")
    with open(sm.dir / "opensm.conf", "a") as conf:
        print(f"log_file {leak}\n# {strangers['comment']}", file=conf)
        print(f"event_plugin_options --password={words['plugin-option']}", file=conf)
    config = lab.write("config", f"# {strangers['comment']}\n{sm.config.read_text()}")
    cluster.create("fabricalarms", "a", spec={"comment": words["webhook-token"]})

    for name in "journalctl", "kubectl":
        host.install(name, f"cat {leak}")
    port_key = strangers["port's key"]
    host.install(
        "ibdiagnet",
        f"""
        echo "$@"; cat {leak} >&2
        for folder; do :; done; cd "$folder"
        cp {leak} ibdiagnet2.log; gzip <{leak} >ibdiagnet2.gz; ln -s {leak} link
        printf 'PortNum,MKey,LID\\n1,0x{port_key},9\\n' >ibdiagnet2.db_csv
        echo 0x1 0x{port_key} >guid2mkey; echo 0x7fff >ibdiagnet2.pkey
        exit 1
        """,
    )
    files = host.bundle(
        config,
        *("--opensm-conf", sm.dir / "opensm.conf", "--log", leak),
        *("--", "-i", "a b;$(c)", "--am_key", hex(keys["am_key"])),
    )

    planted = [*words.values(), *strangers.values(), own_token, jwt.split(".")[2]]
    planted += [form for key in keys.values() for form in (f"{key:x}", str(key))]
    for (name, text), each in itertools.product(files.items(), planted):
        assert each.lower() not in text.lower(), name
    logs = [f"logs/{name}" for name in "journal.log pods.log opensm.log".split()]
    logs += ["logs/events.log", "logs/1-leak", "ibdiagnet/ibdiagnet2.log"]
    for name in *logs, "ibdiagnet.txt":
        assert "leaked (removed) here" in files[name] and "the end" in files[name]
    assert files["ibdiagnet.txt"].startswith("-i a b;$(c) --am_key (removed) -o ")
    assert files["ibdiagnet/ibdiagnet2.db_csv"] == "PortNum,MKey,LID\n1,(removed),9\n"
    assert files["ibdiagnet/ibdiagnet2.pkey"] == "0x7fff\n"
    assert "which exited with status 1" in files["README.txt"]
    assert "sweep_interval 2" in files["opensm.conf"]
    assert "outputs.snmp.community: (removed)" in files["config.txt"]
    for name, key in dict(doctor="findings", findings="findings", top="items").items():
        assert key in json.loads(files[f"{name}.json"])
    assert "items" in json.loads(files["events.json"])
    assert "sm_priority" in files["snapshot.json"]
    nodes = lab.cli("nodes", "--from", "-", input=files["snapshot.json"]).stdout
    assert "gpu-0004" in nodes


def test_a_bundle_says_what_it_lacks(lab, tree):
    host = Host(lab)
    scan = lab.write("scan.txt", format_scan(tree))
    config = lab.write_config(host.config)
    long = lab.write("long.log", "first\n" + f"{'x' * 1023}\n" * 16384 + "last\n")
    holed = lab.write("holed.log", "\0\0\0half a line\nwhole\n")
    os.mkfifo(lab.dir / "pipe")
    host.install("ibdiagnet", "echo begun; exec sleep 600")
    host.install("journalctl", "echo No journal files were opened >&2; exit 1")

    logs = f"--log={long}", f"--log={holed}", "--log=pipe"
    files = host.bundle(config, *logs, "--timeout=300ms")
    lacks = files["README.txt"].partition("Not included:")[2]
    assert re.search("snapshot.json: .*/none", lacks)
    assert "journal.log: No journal files" in lacks and "not a regular file" in lacks
    assert "the rest of ibdiagnet.txt: it was stopped" in lacks
    assert files["logs/1-long.log"].split()[:: 16384 - 1] == ["x" * 1023, "last"]
    assert files["logs/2-holed.log"] == "whole\n"

    (host.bin / "ibdiagnet").unlink()
    for name in "tar", "gzip":
        (host.bin / name).symlink_to(f"/usr/bin/{name}")
    host.env["PATH"] = str(host.bin)
    files = host.bundle(config, "--from", scan)
    assert "ibdiagnet is not installed" in files["README.txt"]
    assert json.loads(files["findings.json"]) == json.loads(
        lab.cli("check", "--from", scan, "-o", "json").stdout
    )

    conf, log = lab.write("sm.conf", ""), lab.write("sm.log", "saw 5ec2e7a1b2c3\n")
    (host.bin / "opensm").symlink_to("/usr/bin/python3")
    pause = "import signal; print('up', flush=True); signal.pause()"
    options = f"-F{conf}", f"-f{log}", "-k0x5ec2e7a1b2c3"
    manager = lab.spawn("stand-in", [host.bin / "opensm", "-c", pause, *options])
    lab.wait_for(lambda: "up" in manager.log(), "a stand-in for OpenSM")
    files = host.bundle(config, "--from", scan, "--opensm-conf", conf)
    assert files["logs/opensm.log"] == "saw (removed)\n"

    misspelt = lab.write_config({**host.config, "outputs.snmp.comunity": "Zq-secret"})
    files = host.bundle(misspelt, "--from", scan, "--kubeconfig", lab.dir / "none")
    assert 'unknown key "' in files["README.txt"] and "comunity" in files["config.txt"]
    assert "Zq-secret" not in "".join(files.values())

    host.archive.unlink()
    host.install("ibdiagnet", f"echo $$ >{lab.dir}/pid; exec /bin/sleep 600")
    argv = [lab.product.cli, *host.arguments(config, "--from", scan)]
    process = lab.spawn("support-bundle", argv, env=host.env)
    pid = lab.wait_for(
        lambda: int(lab.run(["cat", "pid"], status=None).stdout or 0), "it"
    )
    process.signal(signal.SIGTERM)
    assert process.wait() == -signal.SIGTERM
    assert not os.path.exists(f"/proc/{pid}") and not list(
        host.archive.parent.iterdir()
    )
