#include "contrib/cli/maintenance/drain-view.h"

#include "common/base/log.h"
#include "common/maintenance/target.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/output/table.h"
#include "contrib/cli/words.h"
#include "k8s-sync/clock.h"

int uf_drain_read_target(struct uf_cli *cli, struct uf_maintenance_spec *spec)
{
	const struct {
		const char *word, *arguments;
		const char **name;
	} kinds[] = {
		{ "link", "DEVICE PORT", &spec->link.device },
		{ "switch", "NAME", &spec->switch_name },
		{ "host", "NAME", &spec->host },
		{ "domain", "NAME", &spec->domain },
		{ "device-group", "NAME", &spec->device_group },
	};
	const char **words = cli->arguments.items;

	for (size_t i = 0; i < UF_COUNT(kinds); i++) {
		bool is_link = kinds[i].name == &spec->link.device;

		if (!uf_same(words[0], kinds[i].word))
			continue;
		if (cli->arguments.n != (is_link ? 3 : 2) ||
		    !(*kinds[i].name = uf_text_clean(&cli->arena, words[1])) ||
		    (is_link && !(spec->link.port = uf_text_clean(&cli->arena, words[2]))))
			return uf_cli_misuse(cli, "say '%s %s %s'", cli->command->name,
					     kinds[i].word, kinds[i].arguments);
		return 0;
	}
	return uf_cli_misuse(
		cli, "say what '%s' is: link, switch, host, domain or device-group comes first",
		words[0]);
}

/* The listing */

static cJSON *encode(const void *items, size_t index)
{
	return uf_kind_encode(&uf_maintenance_kind, (const struct uf_maintenance *)items + index);
}

int uf_drain_print_list(struct uf_cli *cli, struct uf_maintenances maintenances)
{
	static const struct uf_column columns[] = {
		{ "NAME", false },   { "TARGET", false },  { "PHASE", false },
		{ "HOSTS", false },  { "UNTIL", false },   { "AGE", true },
		{ "REASON", false }, { "MESSAGE", false }, { 0 },
	};
	struct uf_table table = { .arena = &cli->arena, .columns = columns };

	if (uf_document_wanted(cli))
		return uf_document_print(cli, "items", maintenances.n, encode, maintenances.items);
	if (!maintenances.n && cli->format != UF_CSV) {
		uf_log(UF_LOG_INFO, "Nothing is in maintenance.");
		return 0;
	}
	UF_EACH (each, maintenances) {
		const struct uf_maintenance_status *status = &each->status;

		uf_table_add(&table, each->meta.name);
		uf_table_add(&table, uf_target_words(&cli->arena, &each->spec));
		uf_table_add(&table, uf_same(status->reason, UF_DRAIN_LIFTED)
					     ? UF_DRAIN_LIFTED
					     : uf_maintenance_phase_name(status->phase));
		uf_table_add_number(&table, (int64_t)status->hosts.n);
		uf_table_add(&table, uf_moment(&cli->arena, each->spec.until_ms));
		uf_table_add(&table, uf_span(&cli->arena, uf_wall_ms() - each->meta.created_ms));
		uf_table_add(&table, each->spec.reason);
		uf_table_add(&table, status->message);
	}
	uf_table_print(&table, cli->format);
	return 0;
}
