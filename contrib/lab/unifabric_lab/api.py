"""A small client for the Kubernetes API."""

import builtins
import http.client
import json
import ssl
import urllib.parse
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import LabError
from .waiting import TIMEOUT

Object = dict[str, Any]

NAMESPACE = "unifabric"


@dataclass(frozen=True)
class Resource:
    api_version: str
    kind: str
    namespaced: bool = False


_OURS = "unifabric.io/v1beta1"
_RBAC = "rbac.authorization.k8s.io/v1"
_ADMISSION = "admissionregistration.k8s.io/v1"

RESOURCES = {
    "devicegroups": Resource(_OURS, "DeviceGroup"),
    "fabricactions": Resource(_OURS, "FabricAction"),
    "fabricalarms": Resource(_OURS, "FabricAlarm"),
    "fabricmaintenances": Resource(_OURS, "FabricMaintenance"),
    "fabricnodes": Resource(_OURS, "FabricNode"),
    "fabrics": Resource(_OURS, "Fabric"),
    "scaleoutleafgroups": Resource(_OURS, "ScaleoutLeafGroup"),
    "switchendpoints": Resource(_OURS, "SwitchEndpoint"),
    "configmaps": Resource("v1", "ConfigMap", namespaced=True),
    "events": Resource("v1", "Event", namespaced=True),
    "namespaces": Resource("v1", "Namespace"),
    "nodes": Resource("v1", "Node"),
    "pods": Resource("v1", "Pod", namespaced=True),
    "secrets": Resource("v1", "Secret", namespaced=True),
    "serviceaccounts": Resource("v1", "ServiceAccount", namespaced=True),
    "leases": Resource("coordination.k8s.io/v1", "Lease", namespaced=True),
    "clusterrolebindings": Resource(_RBAC, "ClusterRoleBinding"),
    "clusterroles": Resource(_RBAC, "ClusterRole"),
    "rolebindings": Resource(_RBAC, "RoleBinding", namespaced=True),
    "roles": Resource(_RBAC, "Role", namespaced=True),
    "validatingadmissionpolicies": Resource(_ADMISSION, "ValidatingAdmissionPolicy"),
    "validatingadmissionpolicybindings": Resource(
        _ADMISSION, "ValidatingAdmissionPolicyBinding"
    ),
    "customresourcedefinitions": Resource(
        "apiextensions.k8s.io/v1", "CustomResourceDefinition"
    ),
}


class ApiError(LabError):
    """The server refused a request."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


class NotFound(ApiError, LookupError):
    """A 404. Being a LookupError, it means "not yet" to wait_for()."""


def path_of(resource: str, name: str = "", **query: str) -> str:
    """Return the URL path of a key of RESOURCES. Namespaced ones are in NAMESPACE."""
    if resource not in RESOURCES:
        raise LabError(f"{resource} is not one of {', '.join(RESOURCES)}")
    known = RESOURCES[resource]
    parts = ["apis" if "/" in known.api_version else "api", known.api_version]
    if known.namespaced:
        parts += ["namespaces", NAMESPACE]
    parts += [resource, name] if name else [resource]
    path = "/" + "/".join(parts)
    return f"{path}?{urllib.parse.urlencode(query)}" if query else path


class Client:
    """Talks to an API server on loopback. Objects are plain dicts.

    A name may carry a subresource, as in "gpu-01/status".
    """

    def __init__(self, port: int, ca_certificate: Path, token: str) -> None:
        self.port = port
        self._tls = ssl.create_default_context(cafile=ca_certificate)
        self._headers = {"Authorization": f"Bearer {token}", "User-Agent": "lab"}

    def impersonating(self, user: str, group: str) -> "Client":
        other = Client.__new__(Client)
        other.port, other._tls = self.port, self._tls
        other._headers = {
            **self._headers,
            "Impersonate-User": user,
            "Impersonate-Group": group,
        }
        return other

    def send(
        self,
        method: str,
        path: str,
        body: object = None,
        content_type: str = "application/json",
    ) -> http.client.HTTPConnection:
        """Send a request on a new connection, and leave the reply to the caller."""
        connection = http.client.HTTPSConnection(
            "127.0.0.1", self.port, context=self._tls, timeout=TIMEOUT
        )
        connection.request(
            method,
            path,
            None if body is None else json.dumps(body).encode(),
            {**self._headers, "Content-Type": content_type},
        )
        return connection

    def request(
        self,
        method: str,
        path: str,
        body: object = None,
        content_type: str = "application/json",
    ) -> Object:
        """Return the decoded reply, or {"text": ...} if it is not JSON."""
        connection = self.send(method, path, body, content_type)
        try:
            reply = connection.getresponse()
            text = reply.read().decode()
        finally:
            connection.close()
        if reply.status >= 400:
            error = NotFound if reply.status == 404 else ApiError
            raise error(reply.status, f"{method} {path}: {reply.status} {text}")
        if reply.headers.get_content_type() != "application/json":
            return {"text": text}
        return dict(json.loads(text))

    def get(self, resource: str, name: str) -> Object:
        return self.request("GET", path_of(resource, name))

    def exists(self, resource: str, name: str) -> bool:
        try:
            self.get(resource, name)
        except NotFound:
            return False
        return True

    def list(self, resource: str, **query: str) -> builtins.list[Object]:
        return list(self.request("GET", path_of(resource, **query))["items"])

    def names(self, resource: str, **query: str) -> builtins.list[str]:
        return [item["metadata"]["name"] for item in self.list(resource, **query)]

    def status(self, resource: str, name: str) -> Object:
        return dict(self.get(resource, name)["status"])

    def condition(self, resource: str, name: str, kind: str) -> Object:
        conditions = self.status(resource, name)["conditions"]
        return {each["type"]: dict(each) for each in conditions}[kind]

    def statuses(self, resource: str) -> dict[str, Object]:
        """Return the status of every object that has one, by name."""
        items = (item for item in self.list(resource) if "status" in item)
        return {item["metadata"]["name"]: item["status"] for item in items}

    def create(self, resource: str, name: str, **fields: Any) -> Object:
        """Create an object from its top-level fields, such as spec=."""
        path = path_of(resource)
        body = {
            "apiVersion": RESOURCES[resource].api_version,
            "kind": RESOURCES[resource].kind,
            **fields,
            "metadata": {**fields.get("metadata", {}), "name": name},
        }
        return self.request("POST", path, body)

    def patch(self, resource: str, name: str, patch: Mapping[str, Any]) -> Object:
        """Apply a JSON merge patch, in which None removes a field."""
        path = path_of(resource, name)
        return self.request("PATCH", path, patch, "application/merge-patch+json")

    def delete(self, resource: str, name: str) -> None:
        self.request("DELETE", path_of(resource, name, gracePeriodSeconds="0"))

    def delete_all(self, resource: str, **query: str) -> None:
        self.request("DELETE", path_of(resource, gracePeriodSeconds="0", **query))
