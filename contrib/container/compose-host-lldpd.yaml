# The hook on a storage host that runs lldpd itself. See docs/helm.md.
name: unifabric

services:
  hook:
    image: ${UNIFABRIC_IMAGE:-localhost/unifabric:0.1.0}
    command: [unifabric-lldpd-hook, --config, /etc/unifabric/unifabric.yaml]
    restart: unless-stopped
    network_mode: host
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    user: "65532:65532"
    group_add:
      - ${LLDPD_GROUP:?set it to the number of the group that owns the socket of lldpd}
    environment:
      LD_LIBRARY_PATH: /host/lib
    volumes:
      - /etc/unifabric:/etc/unifabric:ro
      # The folder, since lldpd makes a new socket at each start.
      - ${LLDPD_SOCKET_DIR:-/run}:/run:ro
      # Only the library that came with an lldpd understands it.
      - type: bind
        source: ${LLDPD_LIBRARY:-/usr/lib/x86_64-linux-gnu/liblldpctl.so.4}
        target: /host/lib/liblldpctl.so.4
        read_only: true
