"""Plays the kubelet: runs a DaemonSet's pod on a host of the lab.

Each container gets a read-only root made of this machine's /usr and /etc, the
host's network and sysfs, and the mounts, variables, user and capabilities of its
spec. There is no image, cgroup, PID namespace or seccomp profile.
"""

import base64
import http.client
import shlex
import socket
from pathlib import Path

ENTRY_POINT = Path(__file__).parents[2] / "contrib/container/unifabric-lldpd"

# It runs in a mount namespace of its own, in the folder that becomes the root.
PREPARE = """
set -e
mount -t tmpfs -o mode=755 root "$PWD" && cd "$PWD"
attach() {
    if [ -d "$1" ]; then mkdir -p ".$2"; else mkdir -p ".${2%/*}"; : >".$2"; fi
    mount --rbind "$1" ".$2"
    [ "$3" = rw ] || mount -o remount,bind,ro ".$2"
}
for folder in /usr /bin /sbin /lib*; do
    if [ -L "$folder" ]; then cp -P "$folder" .; else attach "$folder" "$folder"; fi
done
mkdir etc run var && ln -s ../run var/run
cp /etc/passwd /etc/group /etc/ld.so.cache /etc/os-release etc/
[ ! -d /etc/alternatives ] || attach /etc/alternatives /etc/alternatives
echo "127.0.0.1 localhost $(uname -n)" >etc/hosts
attach /dev /dev rw
attach /proc /proc rw
"""


class Pod:
    """A Pod in the cluster, and its containers as 'processes'."""

    def __init__(self, cluster, host, daemon_set, address):
        self.cluster, self.host, self.lab = cluster, host, host.lab
        self.address = address
        self.processes = {}
        self._base = f"/api/v1/namespaces/{daemon_set['metadata']['namespace']}"
        template = daemon_set["spec"]["template"]
        name = self.lab.unique(f"{host.name}-pod")
        stored = cluster.request(
            "POST",
            f"{self._base}/pods",
            {
                "metadata": {**template["metadata"], "name": name},
                "spec": {**template["spec"], "nodeName": host.name},
            },
        )
        self.metadata, self.spec = stored["metadata"], stored["spec"]
        assert self.spec["hostNetwork"]
        host.reach(cluster.port)
        self._volumes = {v["name"]: self._volume(v) for v in self.spec["volumes"]}
        for container in self.spec["containers"]:
            self.processes[container["name"]] = self._start(container)

    def stop(self):
        """Return the exit status of each container."""
        return {name: process.stop() for name, process in self.processes.items()}

    def folder(self, volume):
        return self._volumes[volume]

    def probe(self, kind):
        """Return the HTTP status that the hook gives, or None if it does not listen."""
        container = self.spec["containers"][0]
        action = container[f"{kind}Probe"]["httpGet"]
        ports = {port["name"]: port["containerPort"] for port in container["ports"]}
        client = http.client.HTTPConnection(self.address)
        with self.host.namespace.socket(socket.AF_INET, socket.SOCK_STREAM) as sock:
            if sock.connect_ex((self.address, ports[action["port"]])):
                return None
            client.sock = sock
            client.request("GET", action["path"])
            return client.getresponse().status

    def _volume(self, volume):
        if "hostPath" in volume:
            return Path(volume["hostPath"]["path"])
        folder = self.lab.mkdir(volume["name"])
        folder.chmod(0o777 if "emptyDir" in volume else 0o755)
        for source in volume.get("projected", {}).get("sources", [volume]):
            for name, text in self._files(source).items():
                (folder / name).write_text(text)
                (folder / name).chmod(0o644)
        return folder

    def _files(self, source):
        if "serviceAccountToken" in source:
            return {source["serviceAccountToken"]["path"]: self._token()}
        if secret := source.get("secret"):
            path = f"{self._base}/secrets/{secret['name']}"
            data = self.cluster.request("GET", path)["data"]
            return {
                item["path"]: base64.b64decode(data[item["key"]]).decode()
                for item in secret["items"]
            }
        if "configMap" not in source:
            return {}
        name = source["configMap"]["name"]
        if name == "kube-root-ca.crt":  # The controller manager would make it.
            return {"ca.crt": self.cluster.ca.certificate.read_text()}
        return self.cluster.request("GET", f"{self._base}/configmaps/{name}")["data"]

    def _token(self):
        pod = {"apiVersion": "v1", "kind": "Pod", "name": self.metadata["name"]}
        path = f"{self._base}/serviceaccounts/{self.spec['serviceAccountName']}/token"
        reply = self.cluster.request("POST", path, {"spec": {"boundObjectRef": pod}})
        return reply["status"]["token"]

    def _environment(self, container):
        fields = {"spec.nodeName": self.host.name, "status.hostIP": self.address}
        variables = {
            "PATH": "/image:/usr/sbin:/usr/bin:/sbin:/bin",
            "KUBERNETES_SERVICE_HOST": "127.0.0.1",
            "KUBERNETES_SERVICE_PORT": self.cluster.port,
        }
        for each in container["env"]:
            field = each.get("valueFrom", {}).get("fieldRef", {}).get("fieldPath")
            variables[each["name"]] = fields[field] if field else each["value"]
        return [f"{name}={value}" for name, value in variables.items()]

    def _setpriv(self, container):
        context = {**self.spec["securityContext"], **container["securityContext"]}
        assert context["readOnlyRootFilesystem"] and not context.get("privileged")
        assert not context["allowPrivilegeEscalation"]
        assert context["capabilities"]["drop"] == ["ALL"]
        added = [f"+{name.lower()}" for name in context["capabilities"].get("add", [])]
        groups = [context["runAsGroup"], *context.get("supplementalGroups", [])]
        return [
            "setpriv",
            "--pdeathsig=keep",
            "--no-new-privs",
            f"--reuid={context['runAsUser']}",
            f"--regid={context['runAsGroup']}",
            f"--groups={','.join(map(str, groups))}",
            "--inh-caps=-all",
            f"--bounding-set={','.join(['-all', *added])}",
        ]

    def _start(self, container):
        mounts = [(self.host.sysfs.root, "/sys", "ro")]
        for program in self.lab.product.hook, ENTRY_POINT:
            mounts.append((program, f"/image/{program.name}", "ro"))
        for mount in container["volumeMounts"]:
            mode = "ro" if mount.get("readOnly") else "rw"
            mounts.append((self._volumes[mount["name"]], mount["mountPath"], mode))
        self.host.sysfs.root.chmod(0o755)

        script = [PREPARE, *(shlex.join(["attach", *map(str, m)]) for m in mounts)]
        script += ["mount -o remount,bind,ro .", 'exec chroot . "$@"']
        return self.host.namespace.spawn(
            f"{self.host.name}-{container['name']}",
            ["unshare", "--mount", "sh", "-c", "\n".join(script), "sh"]
            + [*self._setpriv(container), "env", "-i", *self._environment(container)]
            + container["command"],
            cwd=self.lab.mkdir("container"),
            product=container["name"] == "hook",
        )
