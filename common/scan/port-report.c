/* The output of ibnetdiscover -p, a line for each port. It has the kind, LID, port and GUID:
 *
 *   CA  9  1 0x0002c90300000021 4x HDR - SW  7  1 0x0002c90300000010 ( 'gpu-01 mlx5_0' - 'leaf-01'
 * ) SW  7  2 0x0002c90300000010 4x SDR                                 'leaf-01'
 */
#include <string.h>

#include "common/scan/draft.h"
#include "common/scan/tokens.h"

struct address {
	enum uf_ib_kind kind;
	unsigned lid, number;
	uint64_t guid;
};

static bool take_kind_and_lid(char **at, struct address *address)
{
	if (uf_take(at, "sw"))
		address->kind = UF_IB_SWITCH;
	else if (uf_take(at, "ca"))
		address->kind = UF_IB_ADAPTER;
	else if (uf_take(at, "rt"))
		address->kind = UF_IB_ROUTER;
	else
		return false;
	return uf_take_number(at, UINT16_MAX, &address->lid);
}

static bool take_port(char **at, struct address *address)
{
	return uf_take_number(at, UF_LAST_PORT, &address->number) && address->number &&
	       uf_take_hex(at, &address->guid);
}

/* This form has only the GUIDs of an adapter's ports. They are consecutive, so that of port 1 can
 * stand for the adapter. */
static uint64_t node_of(struct address address)
{
	return address.kind == UF_IB_SWITCH ? address.guid : address.guid - (address.number - 1);
}

/* Returns the first description of "( 'OURS' - 'THEIRS' )", or NULL. */
static const char *first_of_two(char *at)
{
	if (!uf_take(&at, "(") || !uf_take(&at, "'") || !strchr(at, ')'))
		return NULL;
	for (char *quote = strchr(at, '\''); quote; quote = strchr(quote + 1, '\'')) {
		char *next = quote + 1;

		if (uf_take(&next, "-") && uf_take(&next, "'")) {
			*quote = '\0';
			return at;
		}
	}
	return NULL;
}

static const char *only_one(char *at)
{
	char *quote = uf_take(&at, "'") ? strrchr(at, '\'') : NULL;

	if (!quote)
		return NULL;
	*quote = '\0';
	return at;
}

int uf_read_port_report_line(struct uf_draft *draft, char *line, struct uf_error *err)
{
	struct address ours, theirs;
	struct uf_scan_end end = { 0 };
	const char *description;
	char *at = line;

	if (!take_kind_and_lid(&at, &ours) || !strcasestr(at, "0x"))
		return 0;
	if (!take_port(&at, &ours))
		return uf_fail(err, -EINVAL,
			       "expected a port from 1 to %d and a GUID after the LID",
			       UF_LAST_PORT);
	uf_draft_take_rate(&at, &end);
	if (uf_take(&at, "-")) {
		if (!take_kind_and_lid(&at, &theirs) || !take_port(&at, &theirs))
			return uf_fail(err, -EINVAL,
				       "expected the peer's kind, LID, port and GUID after '-'");
		end.peer_node = node_of(theirs);
		end.peer_number = theirs.number;
		description = first_of_two(at);
	} else {
		end = (struct uf_scan_end){
			0
		}; /* The rate of a port with no link means nothing. */
		description = only_one(at);
	}
	if (!description)
		return uf_fail(err, -EINVAL, "expected descriptions in single quotes at the end");
	end.number = ours.number;
	if (ours.kind != UF_IB_SWITCH) {
		end.guid = ours.guid;
		end.lid = ours.lid;
	}

	struct uf_scan_record record = { .guid = node_of(ours),
					 .description = description,
					 .lid = ours.lid,
					 .kind = ours.kind };

	draft->record_per_port = true;

	int rc = uf_draft_add_record(draft, record, err);

	if (!rc)
		rc = uf_draft_add_end(draft, end, err);
	return rc < 0 ? rc : 1;
}
