/* What systemd, a container's arguments and the kernel say of a daemon's limits. Each function cuts
 * up its 'text', calls it 'name', and passes over a value that it cannot read, as systemd does. */
#pragma once

#include "common/ceph/ceph.h"

/* A unit that no file has set anything in. */
extern const struct uf_ceph_unit uf_ceph_default_unit;

/* Applies a unit file, a drop-in, or the defaults in systemd's system.conf. */
void uf_ceph_unit_apply(struct uf_arena *arena, struct uf_ceph_unit *unit, const char *name,
			char *text);

/* From the last command of cephadm's unit.run, which starts the daemon's container. */
struct uf_ceph_limit uf_ceph_container_memlock(const char *name, char *text);

/* From /proc/PID/limits. */
struct uf_ceph_limit uf_ceph_process_memlock(const char *name, char *text);
