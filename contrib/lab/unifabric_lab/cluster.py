"""A Kubernetes control plane on loopback: etcd, kube-apiserver, kube-scheduler."""

import contextlib
import http.client
import json
import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from . import audit
from .api import NAMESPACE, ApiError, Client, NotFound, Object, path_of
from .identities import Rules, user_of
from .lab import Lab, Result
from .pki import Authority
from .process import Argument, Process
from .waiting import wait_for
from .watch import Watch

GROUP_LABEL = "dce.unifabric.io/scaleout-group"
HEALTHY_LABEL = "unifabric.io/healthy"

SERVER_NAME = "kubernetes.lab.test"
START_TIMEOUT = 120.0

# The static users and their groups. The lab's own client is "lab".
USERS = {"lab": "system:masters", "admin": "system:masters", "guest": "guests"}


def _flags(options: Mapping[str, object]) -> list[str]:
    return [f"--{name}={value}" for name, value in options.items()]


class Cluster(Client):
    """A running control plane, with no kubelet and no controller manager.

    'kubeconfig' is the file of the user "admin", who may do anything. The product
    gets an identity() instead. The user "guest" may do nothing until grant() is
    called. 'audit_rules' replace those that audit() relies on, and 'flags' go to
    kube-apiserver. Unless it is 'to_measure' on, it spends memory to save CPU,
    and etcd does not wait for the disk.
    """

    def __init__(
        self,
        lab: Lab,
        audit_rules: Sequence[Object] = (),
        flags: Sequence[str] = (),
        to_measure: bool = False,
    ) -> None:
        self.lab = lab
        self._flags = flags
        self._to_measure = to_measure
        self._audit_rules = audit_rules or audit.POLICY["rules"]
        self.dir = lab.mkdir("cluster")
        self.port = lab.free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self._issue_credentials()
        self.scheduler: Process | None = None
        self._crds: dict[str, tuple[str, int]] = {}
        self._watches: list[Watch] = []
        self.rules = Rules(self)

        self._etcd_url = f"http://127.0.0.1:{lab.free_port()}"
        self._etcd_peer_url = f"http://127.0.0.1:{lab.free_port()}"
        self.start_etcd()
        self.start_apiserver()
        lab.defer(self._close_watches)
        self.create("namespaces", NAMESPACE)
        self.create("serviceaccounts", "default")

    # The daemons

    def start_etcd(self) -> None:
        options = {
            "data-dir": self.dir / "etcd",
            "listen-client-urls": self._etcd_url,
            "advertise-client-urls": self._etcd_url,
            "listen-peer-urls": self._etcd_peer_url,
            "initial-advertise-peer-urls": self._etcd_peer_url,
            "initial-cluster": f"default={self._etcd_peer_url}",
            # Without it, a watch on a quiet resource fails with 504.
            "experimental-watch-progress-notify-interval": "1s",
            "unsafe-no-fsync": not self._to_measure,
        }
        self.etcd = self.lab.spawn("etcd", ["etcd", *_flags(options)])

    def start_apiserver(self) -> None:
        """Start it, always on the same port, and wait until it is ready."""
        tokens = self.dir / "tokens.csv"
        tokens.write_text(
            "".join(f"{self.tokens[u]},{u},{u},{group}\n" for u, group in USERS.items())
        )
        policy = self.dir / "audit-policy.json"
        policy.write_text(json.dumps({**audit.POLICY, "rules": self._audit_rules}))
        options = {
            "etcd-servers": self._etcd_url,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "secure-port": self.port,
            "endpoint-reconciler-type": "none",
            "tls-cert-file": self._serving.certificate,
            "tls-private-key-file": self._serving.key,
            "client-ca-file": self.ca.certificate,
            "token-auth-file": tokens,
            "authorization-mode": "RBAC",
            "service-cluster-ip-range": "10.0.0.0/24",
            "service-account-issuer": "https://127.0.0.1",
            "service-account-key-file": self._serving.certificate,
            "service-account-signing-key-file": self._serving.key,
            # No controller is here to lift the taint that this plugin sets.
            "disable-admission-plugins": "TaintNodesByCondition",
            "shutdown-watch-termination-grace-period": "1s",
            "delete-collection-workers": 8,
            "audit-policy-file": policy,
            "audit-log-path": self.dir / "audit.log",
            "audit-log-maxsize": 100_000,
        }
        self.apiserver = self.lab.spawn(
            "kube-apiserver",
            ["kube-apiserver", *_flags(options), *self._flags],
            env={} if self._to_measure else {"GOGC": "300"},
        )
        wait_for(self._ready, "kube-apiserver to be ready", START_TIMEOUT)

    def stop_apiserver(self) -> None:
        self.apiserver.stop()

    def start_scheduler(self) -> None:
        """Start kube-scheduler. It runs until reset()."""
        options = {
            "kubeconfig": self.kubeconfig,
            "leader-elect": "false",
            "secure-port": 0,
        }
        self.scheduler = self.lab.spawn(
            "kube-scheduler", ["kube-scheduler", *_flags(options)]
        )

    def start_token_controller(self) -> None:
        """Start what fills in the Secrets of ServiceAccounts. It ends with the lab."""
        options = {
            "kubeconfig": self.kubeconfig,
            "controllers": "serviceaccount-token",
            "service-account-private-key-file": self._serving.key,
            "leader-elect": "false",
            "secure-port": 0,
        }
        self.lab.spawn("controller", ["kube-controller-manager", *_flags(options)])

    def _ready(self) -> bool:
        self.etcd.require_running()
        self.apiserver.require_running()
        try:
            self.request("GET", "/readyz")
        except (OSError, http.client.HTTPException, ApiError):
            return False
        return True

    # Credentials

    def rotate_credentials(self) -> None:
        """Restart the API server with a new 'ca', 'tokens' and 'kubeconfig'."""
        self.apiserver.kill()
        self._issue_credentials()
        self.start_apiserver()

    def _issue_credentials(self) -> None:
        self.ca = Authority(self.lab)
        self._serving = self.ca.server("IP:127.0.0.1", f"DNS:{SERVER_NAME}")
        self.tokens: dict[str, str] = {user: secrets.token_hex(16) for user in USERS}
        super().__init__(self.port, self.ca.certificate, self.tokens["lab"])
        self.kubeconfig = self.write_kubeconfig()
        self._identities: dict[tuple[str, str], Path] = {}

    def identity(self, role: str, name: str = "lab") -> Path:
        """Return the kubeconfig of a key of identities.ROLES, for the host 'name'."""
        user = self.user(role, name)
        if (role, name) not in self._identities:
            self._identities[role, name] = self.write_kubeconfig(user)
        return self._identities[role, name]

    def user(self, role: str, name: str = "lab") -> Object:
        """Return the same as an entry for write_kubeconfig()."""
        self.rules.install()
        user, group = user_of(role, name)
        return {"token": self.tokens["admin"], "as": user, "as-groups": [group]}

    def client(self, role: str, name: str = "lab") -> Client:
        """Return a client that is the same user."""
        self.rules.install()
        return self.impersonating(*user_of(role, name))

    def let_leaders_see_pods(self) -> None:
        """Bind the role without which a drain waits for ever, unless it is forced."""
        self.rules.install()
        self.create(
            "clusterrolebindings",
            "maintenance",
            roleRef={"kind": "ClusterRole", "name": "unifabric-maintenance"},
            subjects=[
                {"kind": "Group", "name": f"lab:{g}"} for g in ("opensm", "leader")
            ],
        )

    @property
    def operator(self) -> Path:
        """The kubeconfig of a person with the CLI."""
        return self.identity("operator")

    def write_kubeconfig(
        self,
        user: Mapping[str, Any] | None = None,
        cluster: Mapping[str, Any] | None = None,
    ) -> Path:
        """Write a kubeconfig. 'user' replaces admin's entry; 'cluster' adds keys."""
        server = {"server": self.url, "certificate-authority": self.ca.certificate}
        if user is None:
            user = {"token": self.tokens["admin"]}
        document = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "lab",
            "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "lab"}}],
            "clusters": [{"name": "lab", "cluster": {**server, **(cluster or {})}}],
            "users": [{"name": "lab", "user": user}],
        }
        text = json.dumps(document, indent=2, default=str)
        return self.lab.write(self.lab.unique("kubeconfig"), text + "\n")

    def service_account_token(self, name: str) -> str:
        """Return a token of system:serviceaccount:unifabric:NAME, made if need be."""
        if not self.exists("serviceaccounts", name):
            self.create("serviceaccounts", name)
        path = path_of("serviceaccounts", f"{name}/token")
        return str(self.request("POST", path, {"spec": {}})["status"]["token"])

    def grant(self, user: str, verbs: Sequence[str], resources: Sequence[str]) -> None:
        """Let 'user' do these things, and wait until the server agrees."""
        name = self.lab.unique("granted")
        rule = {"apiGroups": ["*"], "verbs": verbs, "resources": resources}
        self.create("clusterroles", name, rules=[rule])
        self.create(
            "clusterrolebindings",
            name,
            roleRef={"kind": "ClusterRole", "name": name},
            subjects=[{"kind": "User", "name": user}],
        )
        attributes = {"verb": verbs[0], "resource": resources[0]}
        review = {"spec": {"user": user, "resourceAttributes": attributes}}
        path = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
        wait_for(
            lambda: bool(self.request("POST", path, review)["status"]["allowed"]),
            f"the rights of {user} to take effect",
        )

    # Objects

    def kubectl(self, *args: Argument, **options: Any) -> Result:
        """Run kubectl as admin, with the options of Lab.run()."""
        argv = ["kubectl", f"--kubeconfig={self.kubeconfig}", *args]
        return self.lab.run(argv, **options)

    def install_crds(self, source: Path | None = None) -> None:
        """Apply the product's CRDs, or until reset() those in 'source'."""
        files = source or self.lab.product.crds
        self.kubectl("apply", "--server-side", "--force-conflicts", "-f", files)
        if source is None:
            self._crds = self._crd_versions()
        for crd in self.list("customresourcedefinitions"):
            path = _collection(crd)
            wait_for(lambda: self.request("GET", path), f"{path} to be served")

    def add_node(self, name: str, labels: Mapping[str, str] | None = None) -> Object:
        """Create a Node that is Ready and has room for 8 CPUs' worth of pods."""
        room = {"cpu": "8", "memory": "64Gi", "pods": "110"}
        return self.create(
            "nodes",
            name,
            metadata={"labels": {"kubernetes.io/hostname": name, **(labels or {})}},
            status={
                "capacity": room,
                "allocatable": room,
                "conditions": [{"type": "Ready", "status": "True"}],
            },
        )

    def labels(self, node: str) -> dict[str, str]:
        return dict(self.get("nodes", node)["metadata"].get("labels", {}))

    def label_values(self, key: str = GROUP_LABEL) -> dict[str, str]:
        """Return the value of a label on each Node that has it."""
        nodes = (node["metadata"] for node in self.list("nodes", labelSelector=key))
        return {node["name"]: node["labels"][key] for node in nodes}

    def groups(self) -> dict[str, list[str]]:
        """Return the members of each ScaleoutLeafGroup."""
        return {
            name: [node["name"] for node in status["nodes"]]
            for name, status in self.statuses("scaleoutleafgroups").items()
        }

    def holder(self, lease: str) -> str | None:
        holder: str | None = self.get("leases", lease)["spec"].get("holderIdentity")
        return holder

    def watch(self, resource: str) -> Watch:
        """Record changes to a resource, from now until close() or reset()."""
        self._watches.append(Watch(self, resource))
        return self._watches[-1]

    def audit(self) -> audit.Audit:
        """Record the requests of Unifabric's programs from now on."""
        return audit.Audit(self.dir / "audit.log")

    # Between tests

    def reset(self) -> None:
        """Undo what a test did, far sooner than a new cluster would start."""
        if self.scheduler:
            self.scheduler.stop()
            self.scheduler = None
        self.etcd.resume()
        self.apiserver.resume()
        if not self.etcd.running:
            self.start_etcd()
        if not self.apiserver.running:
            self.start_apiserver()
        self._close_watches()

        for resource in ("pods", "nodes", "leases", "configmaps", "secrets", "events"):
            self.delete_all(resource)
        self.rules.reset()
        for crd in self.list("customresourcedefinitions"):
            if crd["spec"]["scope"] == "Cluster":
                with contextlib.suppress(NotFound):
                    self.request("DELETE", _collection(crd))
        self._restore_crds()

    def _restore_crds(self) -> None:
        present = self._crd_versions()
        changed = {name for name in present if present[name] != self._crds.get(name)}
        for name in changed:
            with contextlib.suppress(NotFound):
                self.delete("customresourcedefinitions", name)
        if present != self._crds:
            wait_for(lambda: changed.isdisjoint(self._crd_versions()), "CRDs to go")
            if self._crds:
                self.install_crds()

    def _crd_versions(self) -> dict[str, tuple[str, int]]:
        crds = (crd["metadata"] for crd in self.list("customresourcedefinitions"))
        return {crd["name"]: (crd["uid"], crd["generation"]) for crd in crds}

    def _close_watches(self) -> None:
        while self._watches:
            self._watches.pop().close()


def _collection(crd: Object) -> str:
    spec = crd["spec"]
    version = spec["versions"][0]["name"]
    return f"/apis/{spec['group']}/{version}/{spec['names']['plural']}"
