"""The two promises that hold through every fault. See docs/reliability.md."""

import contextlib

from unifabric_lab import GROUP_LABEL, HEALTHY_LABEL, wait_for

TIER_LABELS = [f"unifabric.io/tier-{tier}" for tier in (1, 2, 3)]


def wait_for_statuses(cluster):
    """A label is written first. Wait until the resources have caught up with it."""
    wait_for(lambda: outcome(cluster), "the resources to agree with the labels")


def outcome(cluster):
    """Return labels, members and health. Assert that the resources agree on them."""
    labels = {
        node["metadata"]["name"]: node["metadata"].get("labels", {})
        for node in cluster.list("nodes")
    }
    members = {
        node["name"]: (group, node["healthy"])
        for group, status in cluster.statuses("scaleoutleafgroups").items()
        for node in status["nodes"]
    }
    health = {}
    for host, status in cluster.statuses("fabricnodes").items():
        conditions = {each["type"]: each for each in status["conditions"]}
        health[host] = conditions["Ready"]["reason"], status["rdmaHealthy"]
        group, healthy = members.get(host, (None, False))
        assert status.get("group") == group, f"{host} is listed in {group}"
        if group and "nodeName" in status:
            assert healthy == (health[host][0] == "Healthy"), f"{host}: {health[host]}"
            label = labels[status["nodeName"]][HEALTHY_LABEL]
            assert label == str(healthy).lower(), f"{host} is labelled {label}"
    return {"labels": labels, "members": members, "health": health}


def expect_outcome(cluster, expected, timeout=60):
    def reached():
        found = outcome(cluster)
        differences = {
            (part, name): (found[part].get(name), expected[part].get(name))
            for part in expected
            for name in {*found[part], *expected[part]}
            if found[part].get(name) != expected[part].get(name)
        }
        assert not differences, f"(found, expected): {differences}"
        return True

    wait_for(reached, "the members and health of a fresh start", timeout)


def assert_untouched(events, before):
    """Assert that no event on Nodes lacks a label of the outcome() in 'before'."""
    for event in events:
        labels = before["labels"].get(event.name, {})
        assert labels.items() <= event.labels.items(), (event.name, event.labels)


@contextlib.contextmanager
def steady(cluster, except_hosts=(), fresh=None):
    """Cause a fault and repair it inside this block.

    Members and health must then return to the outcome() in 'fresh', by default the one
    on entry: so enter once a fresh start has labelled every Node. No Node but those in
    'except_hosts' may lose or change a label at any moment, and even those never join
    another group. Yields the watch on Nodes.
    """
    fresh = fresh or wait_for(lambda: outcome(cluster), "the resources to agree")
    with cluster.watch("nodes") as nodes:
        yield nodes
        expect_outcome(cluster, fresh)
    events = nodes.events()
    assert_untouched([each for each in events if each.name not in except_hosts], fresh)
    for event in events:
        group = fresh["labels"].get(event.name, {}).get(GROUP_LABEL)
        assert event.labels.get(GROUP_LABEL) in (None, group), event.name
