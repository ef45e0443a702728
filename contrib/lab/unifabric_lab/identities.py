"""The shipped roles and policies, and the users that run under them.

A machine's account is named after it, and the server reads its static tokens only
when it starts. So the lab's users are impersonated, which costs nothing, and get
their roles through a group. RBAC and admission see no difference.
"""

from typing import TYPE_CHECKING

from .api import NAMESPACE, ApiError, path_of
from .lab import Config
from .waiting import wait_for

if TYPE_CHECKING:
    from .cluster import Cluster

# As "unifabric credentials" binds them, and an administrator the last.
ROLES = {
    "hook": ["hook"],
    "storage": ["hook"],
    "opensm": ["publisher", "leader"],
    "leader": ["hook", "leader", "switches"],
    "operator": ["operator"],
}

SHIPPED = "unifabric.io/component"
OWN = "lab.test/kept"
NOT_DEFAULT = "metadata.name!=default"
RESOURCES = (
    "validatingadmissionpolicybindings",
    "validatingadmissionpolicies",
    "rolebindings",
    "roles",
    "clusterrolebindings",
    "clusterroles",
    "serviceaccounts",
)


def user_of(role: str, name: str) -> tuple[str, str]:
    """Return the user's name and group."""
    if role == "operator":
        return role, f"lab:{role}"
    account = f"unifabric-{role}-{name}".lower().replace("_", "-")
    return f"system:serviceaccount:{NAMESPACE}:{account}", f"lab:{role}"


def role_of_hook(config: Config) -> str:
    if config.get("leader", {}).get("eligible") is True:
        return "leader"
    return "storage" if config.get("inStorageNode") else "hook"


class Rules:
    """Installs rbac.yaml and policies.yaml when first needed, and keeps them."""

    def __init__(self, cluster: "Cluster") -> None:
        self._cluster = cluster
        self._installed: set[str] = set()

    def install(self) -> None:
        if self._installed:
            return
        cluster, share = self._cluster, self._cluster.lab.product.crds.parent
        for group, roles in ROLES.items():
            for role in roles:
                self._bind(group, "Role", role)
                if role != "switches":
                    self._bind(group, "ClusterRole", role)
        files = "-f", share / "rbac.yaml", "-f", share / "policies.yaml"
        cluster.kubectl("apply", "--server-side", "--validate=false", *files)
        wait_for(self._last_policy_bites, "the policies to take effect")
        self._installed = self._versions(SHIPPED) | self._versions(OWN)

    def allow_label(self, key: str) -> None:
        """Let the leader use another nodeTopoZoneLabelKey, until reset()."""
        self.install()
        cluster, policy = self._cluster, (
            "validatingadmissionpolicies",
            "unifabric-leader",
        )
        variables = cluster.get(*policy)["spec"]["variables"]
        (keys,) = (each for each in variables if each["name"] == "groupKeys")
        keys["expression"] += f" + ['{key}']"
        cluster.patch(*policy, {"spec": {"variables": variables}})

    def remove(self) -> None:
        """Remove them, and every other role, binding, policy and account."""
        self._installed = set()
        self._delete("")

    def reset(self) -> None:
        """Remove what a test added. If it changed these, they go too."""
        present = self._versions("!kubernetes.io/bootstrapping")
        if present == self._installed:
            return
        if self._installed and self._installed < present:
            self._delete(f",!{SHIPPED},!{OWN}")
        else:
            self.remove()

    def _delete(self, selector: str) -> None:
        for resource in RESOURCES:
            self._cluster.delete_all(
                resource,
                labelSelector=f"!kubernetes.io/bootstrapping{selector}",
                fieldSelector=NOT_DEFAULT,
            )

    def _versions(self, selector: str) -> set[str]:
        query = {"labelSelector": selector, "fieldSelector": NOT_DEFAULT}
        return {
            item["metadata"]["resourceVersion"]
            for resource in RESOURCES
            for item in self._cluster.list(resource, **query)
        }

    def _bind(self, group: str, kind: str, role: str) -> None:
        self._cluster.create(
            f"{kind.lower()}bindings",
            f"lab:{group}:{role}",
            metadata={"labels": {OWN: ""}},
            roleRef={"kind": kind, "name": f"unifabric-{role}"},
            subjects=[{"kind": "Group", "name": f"lab:{group}"}],
        )

    def _last_policy_bites(self) -> bool:
        hook = self._cluster.impersonating(*user_of("hook", "probe"))
        lease = {"metadata": {"name": "foreign"}}
        try:
            hook.request("POST", path_of("leases", dryRun="All"), lease)
        except ApiError as error:
            return "ValidatingAdmissionPolicy" in str(error)
        return False
