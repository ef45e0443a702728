# The hook on a storage host that has no lldpd, with one of its own. See docs/helm.md.
name: unifabric

x-confined: &confined
  image: ${UNIFABRIC_IMAGE:-localhost/unifabric:0.1.0}
  restart: unless-stopped
  network_mode: host
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  hook:
    <<: *confined
    command: [unifabric-lldpd-hook, --config, /etc/unifabric/unifabric.yaml]
    user: "65532:65532"
    depends_on: [lldpd]
    volumes:
      - /etc/unifabric:/etc/unifabric:ro
      - lldpd:/run:ro

  lldpd:
    <<: *confined
    command: [unifabric-lldpd]
    # Without CAP_CHOWN its socket stays in this group, which is the hook's.
    user: "0:65532"
    cap_add: [DAC_OVERRIDE, NET_ADMIN, NET_RAW, SETGID, SETUID, SYS_CHROOT]
    environment:
      NODE_IPADDRESS: ${NODE_IPADDRESS:-}
      LLDPD_TX_INTERVAL: ${LLDPD_TX_INTERVAL:-}
      LLDPD_INTERFACE_PATTERN: ${LLDPD_INTERFACE_PATTERN:-}
    volumes:
      - lldpd:/run

volumes:
  lldpd:
