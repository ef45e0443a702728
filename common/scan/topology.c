/* The usual form of ibnetdiscover's output, a record for each node:
 *
 *   devid=0xd2f0
 *   sysimgguid=0x2c90300000010
 *   Switch 41 "S-0002c90300000010"  # "leaf-01" enhanced port 0 lid 7 lmc 0
 *   [1] "H-0002c90300000020"[1](2c90300000021)  # "gpu-01 mlx5_0" lid 9 4xHDR
 *
 *   Ca 1 "H-0002c90300000020"  # "gpu-01 mlx5_0"
 *   [1](2c90300000021) "S-0002c90300000010"[1]  # lid 9 lmc 0 "leaf-01" lid 7 4xHDR
 */
#include <string.h>

#include "common/scan/draft.h"
#include "common/scan/tokens.h"

/* Reads "S-GUID", with its quotes. */
static bool take_node_id(char **at, enum uf_ib_kind *kind, uint64_t *guid)
{
	if (uf_take(at, "\"s-"))
		*kind = UF_IB_SWITCH;
	else if (uf_take(at, "\"h-"))
		*kind = UF_IB_ADAPTER;
	else if (uf_take(at, "\"r-"))
		*kind = UF_IB_ROUTER;
	else
		return false;
	return uf_take_hex(at, guid) && uf_take(at, "\"");
}

/* Quotes inside a description are not escaped, so it ends at the last one of the line. */
static int take_description(char **at, const char **description, struct uf_error *err)
{
	char *open = strchr(*at, '"'), *close = strrchr(*at, '"');

	if (!open)
		return 0;
	if (close == open)
		return uf_fail(err, -EINVAL, "the description lacks its closing quote");
	*close = '\0';
	*description = open + 1;
	*at = close + 1;
	return 0;
}

static uint16_t take_lid(char **at)
{
	unsigned lid;

	return uf_take(at, "lid") && uf_take_number(at, UINT16_MAX, &lid) ? lid : 0;
}

static uint8_t take_lmc(char **at)
{
	unsigned lmc;

	return uf_take(at, "lmc") && uf_take_number(at, UF_LARGEST_LMC, &lmc) ? lmc : 0;
}

/* Reads "[N]" and what may follow it: "[ext N]" from -g, ibdiagnet's "(LABEL)", and "(GUID)". A
 * label can look like a GUID, but the GUID comes last. 'guid' may be NULL. */
static bool take_port(char **at, uint8_t *number, uint64_t *guid)
{
	unsigned value;

	if (!uf_take(at, "[") || !uf_take_number(at, UF_LAST_PORT, &value) || !value ||
	    !uf_take(at, "]"))
		return false;
	*number = value;
	if (uf_take(at, "[ext") && !(uf_take_number(at, UINT16_MAX, &value) && uf_take(at, "]")))
		return false;
	while (uf_take(at, "(")) {
		char *close = strchr(*at, ')');

		if (!close)
			return false;
		if (guid && (!uf_take_hex(at, guid) || *at != close))
			*guid = 0;
		*at = close + 1;
	}
	return true;
}

static int take_comment_sign(char **at, struct uf_error *err)
{
	if (uf_take(at, "#") || !**at)
		return 0;
	return uf_fail(err, -EINVAL, "expected '#' before '%.40s'", uf_skip_blanks(*at));
}

static int read_port(struct uf_draft *draft, char *at, struct uf_error *err)
{
	struct uf_scan_end end = { 0 };
	enum uf_ib_kind peer_kind;
	const char *peer_description;

	if (!draft->records.n)
		return uf_fail(
			err, -EINVAL,
			"a port comes before any Switch, Ca or Rt line: the start of the scan "
			"is missing");
	if (!take_port(&at, &end.number, &end.guid))
		return uf_fail(err, -EINVAL, "expected a port from [1] to [%d]", UF_LAST_PORT);
	if (!take_node_id(&at, &peer_kind, &end.peer_node) ||
	    !take_port(&at, &end.peer_number, NULL))
		return uf_fail(err, -EINVAL, "expected the peer of port %u, as in \"S-GUID\"[1]",
			       end.number);

	int rc = take_comment_sign(&at, err);

	if (rc < 0)
		return rc;
	end.lid = take_lid(&at);
	end.lmc = end.lid ? take_lmc(&at) : 0;
	rc = take_description(&at, &peer_description, err);
	if (rc < 0)
		return rc;
	take_lid(&at);
	uf_draft_take_rate(&at, &end);

	struct uf_scan_record *record = &draft->records.items[draft->records.n - 1];

	if (record->kind == UF_IB_SWITCH)
		end.guid = 0;
	else if (!record->lid)
		record->lid = end.lid;
	return uf_draft_add_end(draft, end, err);
}

/* The ID tells the kind, since -g calls the router of a Voltaire chassis a Switch. */
static int read_node(struct uf_draft *draft, char *at, struct uf_error *err)
{
	struct uf_scan_record record = draft->next;

	draft->next = (struct uf_scan_record){ 0 };
	record.description = "";
	if (!take_node_id(&at, &record.kind, &record.guid))
		return uf_fail(
			err, -EINVAL,
			"expected the device's ID, as in \"S-GUID\", \"H-GUID\" or \"R-GUID\"");

	int rc = take_comment_sign(&at, err);

	if (!rc)
		rc = take_description(&at, &record.description, err);
	if (rc < 0)
		return rc;
	if ((uf_take(&at, "base") || uf_take(&at, "enhanced")) && uf_take(&at, "port") &&
	    uf_take(&at, "0"))
		record.lid = take_lid(&at);
	return uf_draft_add_record(draft, record, err);
}

static bool take_node_start(char **at)
{
	char *next = *at;
	unsigned n_ports;

	if (!(uf_take(&next, "ca") || uf_take(&next, "switch") || uf_take(&next, "rt")) ||
	    !uf_take_number(&next, UINT8_MAX, &n_ports) || *uf_skip_blanks(next) != '"')
		return false;
	*at = next;
	return true;
}

static int read_attribute(struct uf_draft *draft, char *line, struct uf_error *err)
{
	enum { VENDOR, DEVICE, SYSTEM };
	static const char *const keys[] = {
		[VENDOR] = "vendid", [DEVICE] = "devid", [SYSTEM] = "sysimgguid", "caguid",
		"switchguid",	     "rtguid",
	};

#pragma GCC unroll 8 /* So that each key is a constant. */
	for (size_t key = 0; key < UF_COUNT(keys); key++) {
		char *at = line;
		uint64_t value;

		if (!uf_take(&at, keys[key]) || !uf_take(&at, "="))
			continue;
		if (!uf_take_hex(&at, &value) || isalnum((unsigned char)*at))
			return uf_fail(err, -EINVAL, "%s: expected up to 16 hex digits", keys[key]);
		if (key == DEVICE)
			draft->next.device_id = value;
		else if (key == SYSTEM)
			draft->next.system_guid = value;
		return 1;
	}
	return 0;
}

/* A shell's prompt, a time stamp and JSON can start with a bracket too. */
static bool is_port_line(char *at)
{
	unsigned number;

	return uf_take(&at, "[") && uf_take_number(&at, UINT16_MAX, &number) && uf_take(&at, "]");
}

int uf_read_topology_line(struct uf_draft *draft, char *line, struct uf_error *err)
{
	int rc;

	if (is_port_line(line) && (draft->records.n || strchr(line, '"')))
		rc = read_port(draft, line, err);
	else if (take_node_start(&line))
		rc = read_node(draft, line, err);
	else
		return read_attribute(draft, line, err);
	return rc < 0 ? rc : 1;
}
