/* What one host's files say of its Ceph daemons. common/host/ceph.h fills it in, and the rest only
 * reads it. Only the keys that the checks need are kept, so it never holds a secret. */
#pragma once

#include "common/model/resources.h"

/* One line of a ceph.conf, or one row of the monitors' database. */
struct uf_ceph_option {
	const char *section; /* Such as "global", "osd" or "osd.3". */
	const char *mask; /* Such as "host:ceph-1" or "class:ssd". Only the monitors have them. */
	const char *key, *value;
	const char *place; /* FILE:LINE, or FILE. */
};
struct uf_ceph_options UF_LIST(struct uf_ceph_option);

#define UF_CEPH_UNLIMITED INT64_MAX

/* A number, and where it was found. With no place it was not found. */
struct uf_ceph_limit {
	int64_t value;
	const char *place;
};

/* A systemd unit with its drop-ins. What they leave out has systemd's default, and no place. */
struct uf_ceph_unit {
	const char *name; /* Such as "ceph-osd@.service". NULL if none was found. */
	bool incomplete;  /* One of its files could not be read. */
	struct uf_ceph_limit memlock_bytes, burst, interval_ms, restart_ms, timeout_ms;
	struct uf_ceph_limit restarts, private_devices; /* 0 or 1. */
};

#define UF_CEPH_CLIENT "client.admin"

struct uf_ceph_daemon {
	const char *name;      /* Such as "osd.3". */
	const char *type, *id; /* With no ID it stands for any of its type. */
	const char *cluster;   /* Nearly always "ceph". */
	const char *fsid;      /* Of its folder, if it is cephadm's and so in a container. */
	bool maybe_elsewhere;  /* Nothing but a section of ceph.conf tells of it. */
	bool options_read;     /* Its config file was read, or there is none. */
	struct uf_ceph_options options;
	const char *instance; /* Such as "ceph-osd@3". NULL if it has no folder here. */
	struct uf_ceph_unit unit;
	const char *run_file;			/* cephadm's unit.run. */
	struct uf_ceph_limit container_memlock; /* From that file. */
	struct uf_ceph_limit running_memlock;	/* Of its process. */
};
struct uf_ceph_daemons UF_LIST(struct uf_ceph_daemon);

/* A file that could not be used. */
struct uf_ceph_problem {
	const char *path, *cause;
	bool refused; /* Ceph refuses it too. Otherwise we could not read it. */
};
struct uf_ceph_problems UF_LIST(struct uf_ceph_problem);

/* All zero is a host with no Ceph. It points to nothing outside its arena. */
struct uf_ceph {
	struct uf_arena arena;
	const char *host; /* The host name, up to its first dot. */
	struct uf_ceph_daemons
		daemons; /* Where there is a ceph.conf, the last is UF_CEPH_CLIENT. */
	bool has_dump;
	struct uf_ceph_options dump;
	struct uf_ceph_problems problems;
	struct uf_strings sources; /* Every file and folder that was looked for. */
	uint64_t stamp;		   /* Of those, each taken before it was read. */
};

/* What hosts are compared by. The devices are a sorted set, less their ports, and empty if the
 * files name none. A host that serves several clusters is summed up by the first that uses RDMA.
 * The result is clean text, and lives in 'arena'. */
struct uf_ceph_devices uf_ceph_summarize(struct uf_arena *arena, const struct uf_ceph *ceph);
