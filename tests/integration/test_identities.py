"""unifabric credentials."""

import base64
import datetime
import os
import re
import stat

import pytest
import yaml

from unifabric_lab import ApiError, Cluster, Ethernet, FatTree, format_scan
from unifabric_lab.api import Client
from unifabric_lab.cluster import SERVER_NAME
from unifabric_lab.identities import RESOURCES, ROLES

IDENTITY = "unifabric.io/identity"


class Administrator:
    def __init__(self, lab, cluster):
        self.lab, self.cluster = lab, cluster
        self.kubeconfig = cluster.kubeconfig

    def run(self, role, name, *flags, **options):
        flags = "--role", role, "--name", name, "--kubeconfig", self.kubeconfig, *flags
        return self.lab.cli("credentials", *flags, **options)

    def issue(self, role, name):
        """Return the file, a client that has its token, and what was said."""
        path = self.lab.dir / f"{role}.kubeconfig"
        result = self.run(role, name, "-f", path)
        token = yaml.safe_load(path.read_text())["users"][0]["user"]["token"]
        said = result.stdout + result.stderr
        assert token not in said
        client = Client(self.cluster.port, self.cluster.ca.certificate, token)
        self.lab.wait_for(lambda: not is_refused(client), "its rights")
        return path, client, said

    def made(self):
        return [
            item
            for resource in (*RESOURCES, "secrets")
            for item in self.cluster.list(resource, labelSelector=IDENTITY)
        ]


def fails(request, *arguments):
    try:
        request(*arguments)
    except ApiError as error:
        assert error.code in (401, 403)
        return True
    return False


def is_refused(client):
    return fails(client.list, "fabricnodes")


def days_left(said):
    expiry = datetime.datetime.fromisoformat(re.search(r"expires at (\S+)", said)[1])
    return round((expiry - datetime.datetime.now(datetime.UTC)).total_seconds() / 86400)


@pytest.fixture
def admin(lab, cluster):
    cluster.rules.install()
    return Administrator(lab, cluster)


def test_a_storage_host_publishes_until_it_is_revoked(lab, cluster, admin):
    ethernet = Ethernet(lab)
    host = ethernet.host("store-1")
    host.roce("ens1", ethernet.switch("LEAF01"))
    path, first, said = admin.issue("storage", "Store_1")
    assert days_left(said) == 3650 and "no policy" not in said

    config = {"inStorageNode": True, "kubernetes": {"kubeconfig": path}}
    hook = host.start_hook(cluster, config)
    lab.expect(
        lambda: cluster.statuses("fabricnodes")["store-1"]["storageNics"][0]["state"],
        "up",
    )
    lab.expect(cluster.names, ["unifabric-host-store-1"], "leases")
    with pytest.raises(ApiError, match="only the FabricNode store-1"):
        first.create("fabricnodes", "store-2", spec={})

    _, second, said = admin.issue("storage", "store-1")
    assert "earlier tokens work" in said and not is_refused(first)
    _, other, _ = admin.issue("hook", "store-1")

    admin.run("storage", "store-1", "--revoke")
    lab.wait_for(lambda: is_refused(first) and is_refused(second), "the refusal")
    assert not is_refused(other)
    assert {each["metadata"]["labels"][IDENTITY] for each in admin.made()} == {"hook"}
    host["ens1"].pull()
    lab.wait_for(
        lambda: re.search("forbidden|does not accept", hook.log()), "the hook to say so"
    )
    assert "there is no" in admin.run("storage", "store-1", "--revoke", status=1).stderr


def test_an_import_labels_nodes_as_opensm(lab, cluster, admin):
    cluster.add_node("gpu-0001")
    path, client, _ = admin.issue("opensm", "sm-1")
    scan = lab.write("scan.txt", format_scan(FatTree(hosts=1, rails=1)))
    lab.wait_for(
        lambda: not lab.cli(
            "import", scan, "--kubeconfig", path, status=None
        ).returncode,
        "an import",
    )
    assert list(cluster.label_values()) == ["gpu-0001"]
    with pytest.raises(ApiError, match="may not change the label team"):
        client.patch("nodes", "gpu-0001", {"metadata": {"labels": {"team": "red"}}})


def test_the_labs_roles_are_those_that_it_binds(admin):
    for role in ROLES.keys() - {"operator"}:
        admin.issue(role, "a")
        bound = {each["roleRef"]["name"] for each in admin.made() if "roleRef" in each}
        assert bound == {f"unifabric-{name}" for name in ROLES[role]}
        admin.run(role, "a", "--revoke")
    assert admin.made() == []


def test_the_file_is_private_and_holds_nothing_of_the_administrator(
    lab, cluster, admin
):
    pair = cluster.ca.client("root", ["system:masters"])
    admin.kubeconfig = cluster.write_kubeconfig(
        {"client-certificate": pair.certificate, "client-key": pair.key},
        {"tls-server-name": SERVER_NAME},
    )
    old_mask = os.umask(0)
    lab.defer(lambda: os.umask(old_mask))
    path, _, _ = admin.issue("leader", "a")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    path.chmod(0o644)
    admin.issue("leader", "a")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600

    written = yaml.safe_load(path.read_text())
    assert [list(each["user"]) for each in written["users"]] == [["token"]]
    assert written["clusters"][0]["cluster"] == {
        "server": cluster.url,
        "tls-server-name": SERVER_NAME,
        "certificate-authority-data": base64.b64encode(
            cluster.ca.certificate.read_bytes()
        ).decode(),
    }
    who = lab.run(["kubectl", "--kubeconfig", path, "auth", "whoami"]).stdout
    assert "system:serviceaccount:unifabric:unifabric-leader-a" in who


def test_refusals_leave_nothing_behind(lab, cluster, admin):
    cluster.add_node("gpu-1.example")
    own = admin.kubeconfig.read_text()
    elsewhere = lab.write_config({"kubernetes": {"namespace": "elsewhere"}})
    file = "-f", lab.dir / "new"

    for words, status, *arguments in [
        ("a Node's FabricNode", 1, "storage", "gpu-1", *file),
        ("has no Role unifabric-hook", 1, "storage", "a", "--config", elsewhere, *file),
        ("administrator's", 3, "hook", "a", "--kubeconfig", cluster.operator, *file),
        ("not written by this command", 2, "hook", "a", "-f", admin.kubeconfig),
        ("unknown role", 2, "admin", "a", *file),
        ("cannot name a host", 2, "hook", "a/../b", *file),
        ("too long", 2, "storage", "a" * 236, *file),
        ("choose one of", 2, "hook", "a", "--revoke", *file),
        ("takes an IP address", 2, "storage", "a", "--scrape", "store-1"),
        ("takes an IP address", 2, "storage", "a", "--scrape", "192.0.2.7:0"),
    ]:
        assert words in admin.run(*arguments, status=status).stderr
    assert admin.made() == [] and not file[1].exists()
    assert admin.kubeconfig.read_text() == own

    _, longest, _ = admin.issue("storage", "a" * 235)
    # Its RoleBinding may take effect later than its ClusterRoleBinding.
    name = "unifabric-clash-" + "a" * 235
    lab.wait_for(lambda: not fails(longest.create, "leases", name), "its Lease")


@pytest.mark.parametrize(
    "name, target, address, port",
    [
        ("store-1", "192.0.2.7", "192.0.2.7", 5025),
        ("s" * 60 + ".example", "[2001:DB8::7]:9000", "2001:db8::7", 9000),
    ],
)
def test_the_server_takes_the_scrape_objects(
    cluster, admin, name, target, address, port
):
    printed = yaml.safe_load(admin.run("storage", name, "--scrape", target).stdout)
    monitor = printed["items"].pop()
    flags = "--dry-run=server", "--validate=strict", "-o", "json", "-f", "-"
    taken = cluster.kubectl("apply", *flags, input=yaml.safe_dump(printed)).json()
    service, endpoints, part = taken["items"]

    assert "selector" not in service["spec"]
    assert monitor["spec"]["selector"]["matchLabels"] == service["metadata"]["labels"]
    assert monitor["spec"]["endpoints"][0]["port"] == part["ports"][0]["name"]
    owner = part["metadata"]["labels"]["kubernetes.io/service-name"]
    assert owner == service["metadata"]["name"] == endpoints["metadata"]["name"]
    assert part["endpoints"][0]["addresses"] == [address]
    assert endpoints["subsets"][0]["ports"][0]["port"] == port
    assert admin.made() == []


def test_a_server_that_cuts_tokens_short(lab):
    cluster = Cluster(lab, flags=["--service-account-max-token-expiration=48h"])
    cluster.install_crds()
    cluster.kubectl("apply", "-f", lab.product.crds.parent / "rbac.yaml")
    admin = Administrator(lab, cluster)

    _, _, said = admin.issue("storage", "a")
    assert days_left(said) == 2 and "no lasting token" in said
    assert "found no policy" in said
    assert cluster.names("secrets") == []

    cluster.start_token_controller()

    def lasting():
        _, client, said = admin.issue("storage", "a")
        return client if "does not expire" in said else None

    client = lab.wait_for(lasting, "a lasting token")
    admin.run("storage", "a", "--revoke")
    lab.wait_for(lambda: is_refused(client), "the refusal")
    assert admin.made() == []
