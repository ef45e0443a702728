"""The Kubernetes client under load, and when the other end misbehaves."""

import contextlib
import http.server
import os
import threading
from pathlib import Path

import pytest

from caller import Caller, in_private_mounts

MAPS = "/api/v1/namespaces/unifabric/configmaps"
WATCH = f"{MAPS}?watch=1&resourceVersion=0"
ALL = -1


def connections(caller):
    """Count its TCP connections."""
    fds = Path(f"/proc/{caller.process.pid}/fd").iterdir()
    protocols = [
        os.getxattr(fd, "system.sockprotoname") for fd in fds if fd.is_socket()
    ]
    return protocols.count(b"TCP\0")


def freeze(lab, process):
    """Pause it, and wait until the signal has reached every thread."""

    def stopped():
        tasks = Path(f"/proc/{process.pid}/task").glob("*/status")
        return all("(stopped)" in task.read_text() for task in tasks)

    process.pause()
    lab.wait_for(stopped, f"{process.name} to stop")


def test_writes_and_watches_share_one_connection(lab, cluster, build):
    caller = Caller(lab, build, cluster.kubeconfig)
    watches = [caller.send(WATCH, events=ALL, timeout=120_000) for _ in range(8)]
    brief = caller.send(WATCH, events=3, timeout=120_000)
    names = [f"map-{number:02}" for number in range(48)]
    content = {"text": "é" * 20_000}

    for first in range(0, len(names), 16):
        writes = [
            caller.send(MAPS, "POST", {"metadata": {"name": name}, "data": content})
            for name in names[first : first + 16]
        ]
        assert [caller.reply(write)["problem"] for write in writes] == [""] * 16

    for watch in watches:
        seen = [event["object"] for event in caller.events(watch, len(names))]
        assert sorted(item["metadata"]["name"] for item in seen) == names
        assert all(item["data"] == content for item in seen)
    assert len(caller.call(MAPS)["json"]["items"]) == len(names)
    assert len(caller.events(brief)) == 3
    assert connections(caller) == 1
    assert caller.call(f"{MAPS}/none")["problem"] == 'configmaps "none" not found'


def test_a_timeout_ends_every_call_and_the_connection(lab, cluster, build):
    cluster.create("configmaps", "one")
    caller = Caller(lab, build, cluster.kubeconfig)
    watch = caller.send(WATCH, events=ALL, timeout=120_000)
    caller.events(watch, 1)

    freeze(lab, cluster.apiserver)
    late = caller.call("/version", timeout=200)
    assert (late["status"], late["problem"]) == (0, "the server did not answer in time")
    assert caller.reply(watch)["status"] == 0
    assert not connections(caller)

    cluster.apiserver.resume()
    assert caller.who() == "admin"

    freeze(lab, cluster.apiserver)
    caller.send(WATCH, events=ALL, timeout=600_000)
    caller.close()


def test_a_lookup_that_hangs_holds_nothing_up(lab, cluster, build):
    hosts = lab.dir / "hosts"
    os.mkfifo(hosts)
    lab.write("nsswitch.conf", "hosts: files\n")
    caller = Caller(
        lab,
        build,
        cluster.write_kubeconfig(cluster={"server": "https://api.test"}),
        wrapper=in_private_mounts(
            "mount --bind hosts /etc/hosts;"
            "mount --bind nsswitch.conf /etc/nsswitch.conf",
            "--net",
        ),
    )
    assert "did not answer in time" in caller.call("/version", timeout=200)["problem"]
    caller.send("/version", timeout=600_000)
    caller.close()


# What no API server can be made to send: status, headers and body, by path.
FAULTS = {
    "/busy": (429, {"Retry-After": "2"}, [b"Too many\x1b[2J requests\n"]),
    "/gateway": (502, {}, [b"<html>Bad Gateway</html>"]),
    "/moved": (302, {"Location": "/lines"}, []),
    "/cut": (200, {"Content-Length": "99"}, [b'{"a": 1}\n{"a"']),
    "/lines": (200, {}, [b'{"a"', b': 1}\r\n\n{"a": 2}\n{', b'"a": 3}']),
    "/garbage": (200, {}, [b'{"a": 1}\n{"a": 2} x\n{"a": 3}\n']),
    "/endless": (200, {}, [b"x" * 2**20] * 80),
    "/dense": (200, {}, [b"[", b"0," * 2**21, b"0]\n"]),
    "/commas": (200, {}, [b'{"a": "\\"', b"," * 2**20, b'"}']),
    "/nul": (200, {}, [b'{"a":\0 1}']),
    "/deep": (200, {}, [b"[" * 1001, b"]" * 1001]),
}


@pytest.fixture
def faulty(lab, cluster, build):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, pieces = FAULTS[self.path]
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                for piece in pieces:
                    self.wfile.write(piece)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        yield Caller(lab, build, cluster.write_kubeconfig(cluster={"server": url}))
        server.shutdown()


def test_odd_replies_are_explained(faulty):
    busy = faulty.call("/busy", events=ALL)
    assert (busy["status"], busy["retryAfter"]) == (429, 2000)
    assert busy["problem"] == "Too many [2J requests"
    assert faulty.call("/gateway")["problem"] == "the server answered with status 502"
    assert faulty.call("/moved")["status"] == 302
    assert faulty.call("/cut")["status"] == 0
    assert "limit of 64 MiB" in faulty.call("/endless")["problem"]
    assert "limit of 500,000 values" in faulty.call("/dense")["problem"]
    assert len(faulty.call("/commas")["json"]["a"]) == 1 + 2**20
    assert not faulty.call("/nul").get("json")
    assert not faulty.call("/deep").get("json")


def test_a_stream_gives_whole_events_until_it_goes_wrong(faulty):
    def watch(path):
        call = faulty.send(path, events=ALL)
        problem = faulty.reply(call)["problem"]
        return [event["a"] for event in faulty.events(call)], problem

    assert watch("/lines") == ([1, 2, 3], "")
    assert watch("/garbage") == ([1], "the server sent an event that is not JSON")
    assert watch("/endless") == ([], "an event is larger than the limit of 8 MiB")
    assert watch("/dense") == ([], "an event has more than the limit of 500,000 values")
    events, problem = watch("/cut")
    assert events == [1] and "the connection failed" in problem
