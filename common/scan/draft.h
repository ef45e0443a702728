/* What the lines of a scan say, before they are checked against each other. Private to this folder.
 */
#pragma once

#include "common/base/list.h"
#include "common/scan/scan.h"

/* One end of a cable, as its own node lists it. */
struct uf_scan_end {
	uint64_t guid, peer_node;
	uint32_t line;
	uint16_t lid;
	uint8_t lmc, number, lanes, speed;
	uint8_t peer_number; /* 0 if the port has no peer. */
	uint8_t peer_twin;
};
struct uf_scan_ends UF_LIST(struct uf_scan_end);

/* A node, and the ends that follow it. */
struct uf_scan_record {
	uint64_t guid, system_guid;
	const char *description;
	uint32_t line, first_end, n_ends;
	uint16_t device_id, lid;
	enum uf_ib_kind kind;
	uint8_t twin;
};
struct uf_scan_records UF_LIST(struct uf_scan_record);

struct uf_draft {
	struct uf_scan_records records;
	struct uf_scan_ends ends;
	struct uf_arena descriptions;
	bool record_per_port; /* So a node may have several. */
	bool with_twins;
	struct uf_scan_record next; /* What the lines above a record have said of it. */
	uint32_t line;		    /* The one being read or, after an error, the one at fault. */
};

/* Makes room for all that a text of 'size' bytes can hold. Close the draft whatever the result. */
int uf_draft_open(struct uf_draft *draft, size_t size, struct uf_error *err);
void uf_draft_close(struct uf_draft *draft);

/* Both set 'line', and the first copies the description. An end belongs to the last record. */
int uf_draft_add_record(struct uf_draft *draft, struct uf_scan_record record, struct uf_error *err);
int uf_draft_add_end(struct uf_draft *draft, struct uf_scan_end end, struct uf_error *err);

/* Reads a rate such as "4xHDR" or "4x QDR". What is not known stays 0. */
void uf_draft_take_rate(char **at, struct uf_scan_end *end);

/* The records must be in the order of their GUIDs, and may no longer be afterwards. */
void uf_draft_part_twins(struct uf_draft *draft);

/* Joins the ends into links. The draft has at least one record, and is reordered. */
int uf_draft_finish(struct uf_draft *draft, struct uf_subnet **subnet, struct uf_error *err);

/* The reader of each form returns 1 if it took 'line', 0 if the line is not of its form, or an
 * error if it is and is damaged. */
int uf_read_topology_line(struct uf_draft *draft, char *line, struct uf_error *err);
int uf_read_port_report_line(struct uf_draft *draft, char *line, struct uf_error *err);
