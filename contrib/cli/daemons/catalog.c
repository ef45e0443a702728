#include "contrib/cli/daemons/catalog.h"

#include "common/base/text.h"
#include "contrib/cli/cluster/lister.h"
#include "contrib/cli/cluster/reading.h"
#include "contrib/cli/cluster/shortlist.h"
#include "contrib/cli/daemons/details.h"
#include "contrib/cli/output/criteria.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/words.h"
#include "k8s-sync/codec.h"

const char *const uf_catalog_flag_help[UF_N_FLAGS] = {
	[UF_FLAG_FABRIC] = "only this fabric, or ethernet; repeatable",
};

struct session {
	struct uf_cli *cli;
	const struct uf_catalog *catalog;
	struct uf_inventory inventory;
	struct uf_cabling cabling;
	struct uf_details details;
	struct uf_strings gaps;
	struct uf_criteria criteria;
	struct uf_shortlist shortlist;
	struct uf_entries entries;
	struct uf_table table;
};

void uf_table_add_state(struct uf_table *table, const struct uf_entry *entry)
{
	uf_table_add_status(table, entry->state ? "Up" : NULL,
			    entry->state == UF_DOWN ? "Down" : NULL, entry->stale);
}

/* Choosing */

static int check_fabrics(const struct session *s)
{
	struct uf_cli *cli = s->cli;
	struct uf_strings known = { 0 };

	UF_EACH (fabric, s->inventory.fabrics)
		uf_strings_add(&cli->arena, &known, fabric->meta.name);
	uf_strings_add(&cli->arena, &known, UF_ETHERNET);
	UF_EACH (name, cli->flags[UF_FLAG_FABRIC])
		if (!uf_strings_have(known, *name))
			return uf_cli_fail(cli, UF_EXIT_USAGE, "there is no fabric '%s': choose %s",
					   *name, uf_some_of(&cli->arena, known));
	return 0;
}

static bool wants_fabric(const struct uf_cli *cli, const char *fabric)
{
	return !cli->flags[UF_FLAG_FABRIC].n || uf_strings_have(cli->flags[UF_FLAG_FABRIC], fabric);
}

static int choose_devices(struct session *s, const struct uf_entries_input *input)
{
	struct uf_cli *cli = s->cli;
	int status = 0;

	if (!cli->arguments.n)
		return 0;
	uf_shortlist_offer(cli, &s->shortlist, s->entries);
	uf_shortlist_offer(cli, &s->shortlist, uf_list_devices(&cli->arena, input));
	UF_EACH (typed, cli->arguments)
		status = status ?: uf_shortlist_add(cli, &s->shortlist, &s->inventory, *typed);
	return status;
}

/* Leaves the entries that are wanted, with their rows. */
static void sift(struct session *s)
{
	struct uf_cli *cli = s->cli;
	size_t kept = 0;

	UF_EACH (entry, s->entries) {
		size_t first = s->table.cells.n;

		if (!wants_fabric(cli, (*entry)->fabric) ||
		    (cli->arguments.n &&
		     !uf_shortlist_has(&s->shortlist, *entry, s->catalog->either_end)))
			continue;
		s->catalog->add_row(&s->table, *entry);
		if (!cli->arena.failed &&
		    uf_criteria_hold(s->criteria, s->table.cells.items + first))
			s->entries.items[kept++] = *entry;
		else
			s->table.cells.n = first;
	}
	s->entries.n = kept;
}

/* Explaining */

static void explain_unread(const struct session *s)
{
	static const char *const reasons[] = {
		[UF_UNREAD_PENDING] = "not read yet. A pass is under way or due: ask again later",
		[UF_UNREAD_SILENT] = "no answer to the probe",
		[UF_UNREAD_UNSUPPORTED] = "no support for NVIDIA's vendor MADs",
		[UF_UNREAD_RUNS_MANAGER] = "not asked, since a subnet manager runs there",
		[UF_UNREAD_OFF] = "not asked, since metrics.cableInterval is 0",
	};
	int64_t counts[UF_COUNT(reasons)] = { 0 };
	struct uf_arena *arena = &s->cli->arena;
	struct uf_device_details *all = s->details.devices.items;
	bool *counted = UF_NEW(arena, bool, s->details.devices.n);

	UF_EACH (entry, s->entries) {
		const struct uf_device_details *device =
			(*entry)->device
				?: uf_details_find(&s->details, (*entry)->fabric, (*entry)->at.id);

		if (device && counted && !counted[device - all]) {
			counted[device - all] = true;
			counts[device->unread]++;
		}
	}
	for (size_t i = 1; i < UF_COUNT(reasons); i++)
		if (counts[i])
			uf_log(UF_LOG_INFO, "%s: %s.", uf_counted(arena, counts[i], "device"),
			       reasons[i]);
	if (s->entries.n && s->inventory.views.n && !uf_cli_flag(s->cli, UF_FLAG_ENDPOINT))
		uf_log(UF_LOG_INFO, "A saved scan tells nothing of firmware or modules. A snapshot "
				    "of a cluster does.");
}

static bool has_pkeys(const struct uf_details *details, const char *fabric)
{
	UF_EACH (device, details->devices)
		UF_EACH (port, device->ports)
			if (port->pkeys.n && uf_same(device->fabric, fabric))
				return true;
	return false;
}

/* Every port is in some partition, so a fabric with none has not been seen through OpenSM. Fails if
 * that is so of all, for want of a daemon. */
static int check_opensm(const struct session *s)
{
	struct uf_cli *cli = s->cli;
	struct uf_strings unseen = { 0 };
	size_t wanted = 0;

	UF_EACH (fabric, s->inventory.fabrics) {
		if (!wants_fabric(cli, fabric->meta.name))
			continue;
		wanted++;
		if (!has_pkeys(&s->details, fabric->meta.name))
			uf_strings_add(&cli->arena, &unseen, fabric->meta.name);
	}
	if (!wanted)
		uf_log(UF_LOG_INFO, "Only InfiniBand has %s.", s->catalog->noun);
	if (!unseen.n)
		return 0;
	uf_error_set(&cli->err, "the %s of %s are not known: only the OpenSM plugin can tell them",
		     s->catalog->noun, uf_some_of(&cli->arena, unseen));
	if (unseen.n == wanted && s->gaps.n)
		return UF_EXIT_UNREACHABLE;
	uf_log(UF_LOG_WARNING, "%s", cli->err.text);
	return 0;
}

/* Printing */

static cJSON *encode(const void *context, size_t index)
{
	const struct session *s = context;
	const struct uf_entry *entry = s->entries.items[index];

	return s->catalog->encode ? s->catalog->encode(entry)
				  : uf_encode(s->catalog->schema, entry, UF_ENCODE_PLAIN);
}

static int print(struct session *s)
{
	struct uf_cli *cli = s->cli;

	if (s->catalog->print)
		return s->catalog->print(cli, s->entries);
	if (uf_document_wanted(cli))
		return uf_document_print(cli, s->catalog->key, s->entries.n, encode, s);
	if (s->entries.n || cli->format == UF_CSV)
		uf_table_print(&s->table, cli->format);
	return 0;
}

static int run(struct session *s)
{
	struct uf_cli *cli = s->cli;
	const struct uf_catalog *catalog = s->catalog;

	UF_EACH (text, cli->flags[UF_FLAG_WHERE])
		if (uf_criteria_add(&cli->arena, &s->criteria, catalog->columns, *text, &cli->err) <
		    0)
			return uf_wrap(&cli->err, UF_EXIT_USAGE, "--where");

	int status = uf_inventory_load_cabling(cli, &s->inventory, &s->cabling) ?: check_fabrics(s);

	status = status ?: uf_details_read(cli, &s->inventory, &s->details, &s->gaps);
	if (status)
		return status;

	const struct uf_cabling_input resources = uf_inventory_cabling_input(&s->inventory);
	const struct uf_entries_input input = { &s->details, &s->cabling, &resources };

	s->entries = catalog->list(&cli->arena, &input);
	status = choose_devices(s, &input);
	if (status)
		return status;
	UF_EACH (gap, s->gaps)
		uf_log(UF_LOG_WARNING, "%s", *gap);
	status = catalog->from_opensm ? check_opensm(s) : 0;
	if (status)
		return status;

	size_t n_all = s->entries.n;

	sift(s);
	if (cli->arena.failed)
		return uf_cli_no_memory(cli);
	if (!s->entries.n)
		uf_log(UF_LOG_INFO, n_all ? "No %s match." : "No %s are known.", catalog->noun);
	status = print(s);
	fflush(stdout);
	if (catalog->from_probe)
		explain_unread(s);
	return status;
}

int uf_catalog_run(struct uf_cli *cli, const struct uf_catalog *catalog)
{
	struct session s = { cli, catalog, .table = { &cli->arena, .columns = catalog->columns } };
	int status = run(&s);

	uf_shortlist_clear(&s.shortlist);
	uf_cabling_clear(&s.cabling);
	uf_inventory_free(&s.inventory);
	return status;
}
