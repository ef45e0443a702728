/* Saved scans: what ibnetdiscover prints, plain or with -g, -f or -p, and the dialect of it that
 * ibdiagnet writes. */
#pragma once

#include "common/base/file.h"
#include "common/scan/subnet.h"

/* A subnet has at most 49,151 LIDs, and its scan about 30 MiB. */
enum {
	UF_SCAN_SIZE_LIMIT = 64 << 20,
	UF_SCAN_LINE_LIMIT = 4096,
	UF_SCAN_LINE_COUNT_LIMIT = 1 << 22,
	UF_SCAN_NODE_LIMIT = 1 << 16,
	UF_SCAN_PORT_LIMIT = 1 << 19,
	UF_SCAN_TWIN_LIMIT = 64,
};

/* Reads 'text', which it cuts up, into a subnet that the caller owns. Its nodes are in the order of
 * their GUIDs, and there is at least one. A scan that holds messages about failed queries is
 * marked as partial. One that is cut short or contradicts itself is an error, which gives
 * 'name', the line and the cause. */
int uf_scan_parse(const char *name, char *text, struct uf_subnet **subnet, struct uf_error *err);

/* The same for a file, or with "-" for standard input, unless that is JSON: then it sets
 * 'json->text', and no subnet. */
int uf_scan_load_either(const char *path, struct uf_json_file *json, struct uf_subnet **subnet,
			struct uf_error *err);

/* The same, but devices may share a GUID, so that they can be told of. Such ports are marked. Each
 * such node but the first is marked too, and has uf_twin_guid() for its GUID. The subnet is not to
 * be published. */
int uf_scan_load_twins(const char *path, struct uf_json_file *json, struct uf_subnet **subnet,
		       struct uf_error *err);
