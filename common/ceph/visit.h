/* Shared by the files of Ceph's checks. Each check looks at one daemon, and what several daemons
 * have in common is said once. */
#pragma once

#include "common/base/text.h"
#include "common/ceph/checks.h"
#include "common/ceph/conf.h"

struct uf_ceph_remark {
	struct uf_diagnosis diagnosis;
	struct uf_strings daemons;
};

struct uf_ceph_visit {
	struct uf_arena arena; /* Freed at the end, when the remarks have been copied. */
	const struct uf_ceph *ceph;
	const struct uf_machine *machine;
	const struct uf_ceph_daemon *daemon;
	struct UF_LIST(struct uf_ceph_remark) remarks;
	struct uf_strings unknown_keys;
};

/* Notes a key that is not known, so that a check need only return. */
struct uf_ceph_value uf_ceph_ask(struct uf_ceph_visit *v, const char *key);

/* Returns "KEY = VALUE (PLACE)". */
const char *uf_ceph_cite(struct uf_ceph_visit *v, struct uf_ceph_value value);

/* Whether Ceph takes a value for true. */
bool uf_ceph_is_true(const char *text);

/* The text need not be clean. Of remarks with one check and subject the first is kept. */
void uf_ceph_remark(struct uf_ceph_visit *v, struct uf_diagnosis diagnosis);
#define UF_CEPH_WARN(v, ...) \
	uf_ceph_remark(v, (struct uf_diagnosis){ .severity = UF_WARNING, __VA_ARGS__ })
#define UF_CEPH_CANNOT_TELL(v, ...) \
	uf_ceph_remark(v,           \
		       (struct uf_diagnosis){ .severity = UF_INFO, .unknown = true, __VA_ARGS__ })
#define UF_TEXT(v, ...) uf_sprintf(&(v)->arena, __VA_ARGS__)

/* check-devices.c: ceph-device, ceph-address, ceph-gid and ceph-transport. */
void uf_ceph_check_devices(struct uf_ceph_visit *v, enum uf_ceph_stack stack);

/* check-transport.c, for that file. */
struct uf_ceph_ports UF_LIST(const struct uf_rdma_port *);
void uf_ceph_check_ucx_transport(struct uf_ceph_visit *v, struct uf_ceph_ports ports);
void uf_ceph_check_rdma_transport(struct uf_ceph_visit *v, const struct uf_rdma_port *port);

/* check-units.c: ceph-memlock, ceph-restart, and devices that a unit hides. */
void uf_ceph_check_unit(struct uf_ceph_visit *v);
