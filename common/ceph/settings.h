/* The options that put Ceph on a host's storage NICs. */
#pragma once

#include "common/ceph/conf.h"
#include "common/machine/machine.h"

/* No value holds a character that is special to a shell or to ceph.conf. */
struct uf_ceph_setting {
	const char *key, *value;
	bool per_host; /* Another host may need another value. */
};
struct uf_ceph_settings UF_LIST(struct uf_ceph_setting);

/* 'stack' is UF_STACK_UCX or UF_STACK_RDMA. Fails if the storage ports that have an address are
 * none, or more than the stack can use. */
int uf_ceph_settings(struct uf_arena *arena, const struct uf_machine *machine,
		     enum uf_ceph_stack stack, struct uf_ceph_settings *settings,
		     struct uf_error *err);
