/* The two places that Ceph's options come from: ceph.conf, and the monitors' database. */
#pragma once

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/ceph/ceph.h"

enum { UF_CEPH_FILE_LIMIT = 4 << 20, UF_CEPH_VALUE_LIMIT = 4096, UF_CEPH_OPTION_LIMIT = 20000 };

/* Whether the checks read 'key', or would if it had no dashes or capitals. */
bool uf_ceph_key_matters(const char *key);

/* Both append to 'options' those whose key matters. An error calls the text 'name', and quotes
 * none of it. */

/* Takes and refuses what Ceph 16 does. A refusal is -EINVAL, and a limit of ours -E2BIG. */
int uf_ceph_conf_parse(struct uf_arena *arena, const char *name, const char *text,
		       struct uf_ceph_options *options, struct uf_error *err);

/* Reads the output of "ceph config dump -f json". */
int uf_ceph_dump_parse(struct uf_arena *arena, const char *name, const char *text,
		       struct uf_ceph_options *options, struct uf_error *err);

/* For those two. Appends 'option' itself, and no copy of its strings. */
int uf_ceph_option_add(struct uf_arena *arena, struct uf_ceph_options *options,
		       struct uf_ceph_option option, struct uf_error *err);

/* An option's value for one daemon. */
struct uf_ceph_value {
	const char *key;
	const char *text;  /* With variables expanded, but not cleaned. NULL if it is not known. */
	const char *place; /* NULL for Ceph's default. */
};

/* The daemon's file wins over the monitors, and they over the default. So a key that is not in the
 * file is unknown without the dump, and also if the dump's value depends on a rack or a class. */
struct uf_ceph_value uf_ceph_get(struct uf_arena *arena, const struct uf_ceph *ceph,
				 const struct uf_ceph_daemon *daemon, const char *key);

/* "ms_type", or 'key' if that overrides it. 'key' is ms_public_type or ms_cluster_type. */
struct uf_ceph_value uf_ceph_get_type(struct uf_arena *arena, const struct uf_ceph *ceph,
				      const struct uf_ceph_daemon *daemon, const char *key);

/* The network stack that a messenger type selects. */
enum uf_ceph_stack {
	UF_STACK_UNKNOWN,
	UF_STACK_INVALID,
	UF_STACK_POSIX,
	UF_STACK_DPDK,
	UF_STACK_RDMA,
	UF_STACK_UCX,
};
enum uf_ceph_stack uf_ceph_stack_of(const char *type);

/* Only OSDs are on the cluster network. */
static inline bool uf_ceph_heeds(const struct uf_ceph_daemon *daemon, const char *key)
{
	return !uf_same(key, "ms_cluster_type") || uf_same(daemon->type, "osd");
}

/* Whether the daemon uses RDMA's or UCX's 'stack' on the network of 'key'. Where only the monitors
 * know, it is taken to if its file names devices, and no other network or daemon they are for. */
bool uf_ceph_network_uses(struct uf_arena *arena, const struct uf_ceph *ceph,
			  const struct uf_ceph_daemon *daemon, const char *key,
			  enum uf_ceph_stack stack);

/* The same, for either network. */
bool uf_ceph_uses(struct uf_arena *arena, const struct uf_ceph *ceph,
		  const struct uf_ceph_daemon *daemon, enum uf_ceph_stack stack);

/* The key that names the devices of UF_STACK_UCX or UF_STACK_RDMA. */
static inline const char *uf_ceph_device_key(enum uf_ceph_stack stack)
{
	return stack == UF_STACK_UCX ? "ms_async_ucx_device" : "ms_async_rdma_device_name";
}
