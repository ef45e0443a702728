"""What the shipped roles and policies refuse, each beside its twin that they allow."""

import pytest

from unifabric_lab import GROUP_LABEL, HEALTHY_LABEL, ApiError
from unifabric_lab.api import Client, path_of

pytestmark = pytest.mark.once

HOOK = {"name": "ethernet"}
STORAGE_HOOK = {"name": "ethernet", "storageHost": True}


def refused(words):
    return pytest.raises(ApiError, match=f"403 .*{words}")


def set_status(client, name, **status):
    client.patch("fabricnodes", f"{name}/status", {"status": status})


def bearer(cluster, account, **spec):
    """Return a client with a real token of one of the shipped ServiceAccounts."""
    cluster.rules.install()
    path = path_of("serviceaccounts", f"{account}/token")
    token = cluster.request("POST", path, {"spec": spec})["status"]["token"]
    return Client(cluster.port, cluster.ca.certificate, token)


def in_pod(cluster, node):
    cluster.rules.install()
    cluster.add_node(node)
    spec = {
        "nodeName": node,
        "serviceAccountName": "unifabric-hook",
        "containers": [{"name": "hook", "image": "none"}],
    }
    cluster.create("pods", "hook", spec=spec)
    pod = {"apiVersion": "v1", "kind": "Pod", "name": "hook"}
    return bearer(cluster, "unifabric-hook", boundObjectRef=pod)


@pytest.mark.parametrize("role", ["pod", "hook", "storage"])
def test_a_hook_writes_only_what_is_its_own(cluster, role):
    name = "gpu-1.example"
    hook = in_pod(cluster, name) if role == "pod" else cluster.client(role, name)
    sources = [STORAGE_HOOK if role == "storage" else HOOK]

    with refused("may not set spec"):
        hook.create("fabricnodes", name, spec={"acceptedLeaves": ["a"]})
    with refused("may not set finalizers"):
        hook.create("fabricnodes", name, metadata={"finalizers": ["a.test/b"]})
    hook.create("fabricnodes", name, spec={})
    set_status(hook, name, sources=sources)

    for other in "gpu-1", "1.example", f"{name}.org":
        with refused(f"only the FabricNode {name}"):
            hook.create("fabricnodes", other, spec={})
        cluster.create("fabricnodes", other, spec={})
        with refused(f"only the FabricNode {name}"):
            set_status(hook, other, sources=sources)
    with refused("cannot delete"):
        hook.delete("fabricnodes", name)

    set_status(cluster, name, group="a", tiers=["a"], totalNics=1)
    set_status(hook, name, adapters=[{"device": "mlx5_0"}])
    for field in {"group": "b"}, {"tiers": None}, {"nodeName": "gpu-2"}:
        with refused("the leader's fields"):
            set_status(hook, name, **field)

    holder = {"spec": {"holderIdentity": "me"}}
    for own in f"unifabric-host-{name}", f"unifabric-clash-{name}":
        hook.create("leases", own)
        hook.patch("leases", own, holder)
    for suffix in "host-gpu-2", "leader", "switches", f"fabric-{name}":
        with refused(f"only the Leases of {name}"):
            hook.create("leases", f"unifabric-{suffix}")
        cluster.create("leases", f"unifabric-{suffix}")
        with refused(f"only the Leases of {name}"):
            hook.patch("leases", f"unifabric-{suffix}", holder)


def test_a_token_that_names_no_node_writes_nothing(cluster):
    with refused("must be bound to a Node"):
        bearer(cluster, "unifabric-hook").create("fabricnodes", "gpu-1", spec={})


def test_a_storage_identity_does_not_speak_for_a_node(cluster):
    storage = cluster.client("storage", "a")
    storage.create("fabricnodes", "a", spec={})
    nic = {"fabric": "ethernet", "name": "ens1"}

    with refused("set inStorageNode"):
        set_status(storage, "a", sources=[HOOK])
    with refused("set inStorageNode"):
        set_status(storage, "a", sources=[STORAGE_HOOK], computeNics=[nic])
    set_status(storage, "a", sources=[STORAGE_HOOK], storageNics=[nic])

    own, foreign = ([{"rule": "linkErrors", "at": {"device": name}}] for name in "ab")
    with refused("symptoms only of its own host"):
        set_status(storage, "a", symptoms=own + foreign)
    set_status(storage, "a", symptoms=own, endpoint="https://a:5025")

    set_status(cluster, "a", nodeName="a")
    set_status(storage, "a", sources=None, storageNics=None)
    for status in {"endpoint": None}, {"endpoint": None, "symptoms": None, "ceph": {}}:
        with refused("is a Node's"):
            set_status(storage, "a", **status)
    set_status(storage, "a", symptoms=None, endpoint=None)
    with refused("is a Node's"):
        set_status(storage, "a", sources=[STORAGE_HOOK])
    set_status(cluster, "a", nodeName=None, sources=[HOOK])
    for sources in [STORAGE_HOOK], None:
        with refused("is a Node's"):
            set_status(storage, "a", sources=sources)


@pytest.mark.parametrize("role", ["pod", "leader", "opensm"])
def test_a_leader_changes_only_our_labels(cluster, role):
    in_cluster = role == "pod"
    leader = bearer(cluster, "unifabric-leader") if in_cluster else cluster.client(role)
    cluster.add_node("a", {"unifabric.io/deploy": "false", "team": "red"})
    ours = [GROUP_LABEL, HEALTHY_LABEL, *(f"unifabric.io/tier-{n}" for n in (1, 2, 3))]

    def labels(changes):
        return {"metadata": {"labels": changes}}

    for value in "x", "y", None:
        leader.patch("nodes", "a", labels(dict.fromkeys(ours, value)))
        assert {cluster.labels("a").get(key) for key in ours} == {value}

    owner = {"apiVersion": "v1", "kind": "Node", "name": "b", "uid": "1"}
    for words, patch in [
        ("label team", labels({"team": "blue", HEALTHY_LABEL: "true"})),
        ("label team", labels({"team": None})),
        ("label unifabric.io/deploy", labels({"unifabric.io/deploy": "true"})),
        ("label unifabric.io/deploy", labels({"unifabric.io/deploy": None})),
        ("label unifabric.io/tier-4", labels({"unifabric.io/tier-4": ""})),
        ("taints", {"spec": {"taints": [{"key": "a", "effect": "NoExecute"}]}}),
        ("its spec", {"spec": {"unschedulable": True}}),
        ("annotations", {"metadata": {"annotations": {"a": "b"}}}),
        ("finalizers", {"metadata": {"finalizers": ["a.test/b"]}}),
        ("owners", {"metadata": {"ownerReferences": [owner]}}),
    ]:
        with refused(words):
            leader.patch("nodes", "a", patch)
        cluster.request(
            "PATCH",
            path_of("nodes", "a", dryRun="All"),
            patch,
            "application/merge-patch+json",
        )
    with refused("cannot patch"):
        leader.patch("nodes", "a/status", {"status": {"conditions": None}})
    with refused("cannot create"):
        leader.create("nodes", "b")


def test_only_a_hook_that_leads_reads_secrets_and_only_ours(cluster):
    leader = bearer(cluster, "unifabric-leader")
    cluster.create("secrets", "switches")

    assert leader.names("secrets") == ["switches"]
    for path in "/api/v1/namespaces/kube-system/secrets", "/api/v1/secrets":
        with refused("cannot list"):
            leader.request("GET", path)
    for role in "hook", "storage", "opensm", "operator":
        with refused("cannot list"):
            cluster.client(role).list("secrets")


def test_directing_a_secret_takes_the_right_to_read_it(cluster):
    operator = cluster.client("operator")
    spec = {"connection": {"host": "leaf.test", "gnmi": {"secretName": "switches"}}}
    moved = {"spec": {"connection": {"host": "other.test"}}}
    cluster.create("switchendpoints", "locked", spec=spec)
    cluster.create("switchendpoints", "open", spec={})

    operator.patch("switchendpoints", "open", moved)
    operator.patch("switchendpoints", "locked", {"spec": {"group": "gpu"}})
    for name, patch in ("locked", moved), ("open", {"spec": spec}):
        with refused("may get the Secret"):
            operator.patch("switchendpoints", name, patch)
    with refused("may get the Secret"):
        cluster.client("opensm").create("switchendpoints", "new", spec=spec)

    cluster.grant("operator", ["get"], ["secrets"])
    operator.patch("switchendpoints", "locked", moved)


def test_other_users_are_not_confined(cluster):
    cluster.rules.install()
    cluster.add_node("a")
    for user in (
        "system:node:a",
        "system:serviceaccount:unifabric:hook",
        "system:serviceaccount:other:unifabric-leader",
    ):
        other = cluster.impersonating(user, "lab:leader")
        other.patch("nodes", "a", {"metadata": {"labels": {"team": user[-1]}}})
        other.create("leases", "any")
        other.delete("leases", "any")
        assert cluster.labels("a")["team"] == user[-1]
