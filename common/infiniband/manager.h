/* All that OpenSM says of itself, in the manner of resources.h: an item of /api/v1/manager. */
#pragma once

#include "common/model/schemas.h"
#include "common/scan/subnet.h"

/* In a list of members, it stands for every port that is not in the other list. */
#define UF_ALL_PORTS "ALL"

struct uf_partition {
	const char *name;
	const char *pkey;		 /* Such as "0x0012", without the bit of membership. */
	struct uf_strings full, limited; /* Port GUIDs, in order. */
};
struct uf_partitions UF_LIST(struct uf_partition); /* By P_Key. */

struct uf_manager_report {
	const char *fabric, *version, *port_guid;
	struct uf_manager_status status;
	struct uf_pairs options; /* By name. None of them is a secret. */
	struct uf_partitions partitions;
};
struct uf_manager_reports UF_LIST(struct uf_manager_report);

extern const struct uf_schema uf_manager_report_schema, uf_partition_schema;

/* Whether an option of this name must not leave OpenSM. */
bool uf_option_is_secret(const char *name);

/* Cuts a text in the form of opensm.conf down to "NAME VALUE" lines, in place. It drops comments,
 * options that are not set, and secrets. Returns the new length. */
size_t uf_options_strip(char *text);

/* These two live in 'arena', where a failure shows. The first reads what was stripped, and joins
 * the values of an option that is repeated. */
struct uf_pairs uf_options_list(struct uf_arena *arena, const char *stripped);
struct uf_manager_status uf_manager_status_of(struct uf_arena *arena,
					      const struct uf_ib_manager *manager);
