#include "contrib/cli/review/review.h"

#include "common/base/log.h"
#include "contrib/cli/daemons/capture.h"
#include "contrib/cli/review/checkup.h"

const char *uf_review_excuse(struct uf_cli *cli)
{
	const char *text = uf_strdup(&cli->arena, cli->err.text) ?: "out of memory";

	*cli->err.text = '\0';
	return text;
}

int uf_review_take(struct uf_cli *cli, struct uf_review *review)
{
	*review = (struct uf_review){ 0 };

	int status = uf_capture(cli, &review->inventory, &review->snapshot);

	if (status) {
		review->snapshot = (struct uf_snapshot){ 0 };
		review->no_snapshot = uf_strdup(&cli->arena, cli->err.text) ?: "out of memory";
		review->no_flaws = "the fabric could not be read";
		return status;
	}
	review->cabling = uf_snapshot_cabling(&cli->arena, &review->snapshot);
	if (cli->arena.failed)
		return uf_cli_no_memory(cli);
	status = uf_checkup_run(cli, &review->inventory, &review->cabling, &review->flaws);
	if (!status)
		return 0;
	review->flaws = (struct uf_flaws){ 0 };
	review->no_flaws = uf_strdup(&cli->arena, cli->err.text) ?: "out of memory";
	if (status == UF_EXIT_USAGE)
		return status;
	uf_log(UF_LOG_WARNING, "nothing was checked: %s", uf_review_excuse(cli));
	return 0;
}

void uf_review_clear(struct uf_review *review)
{
	uf_cabling_clear(&review->cabling);
	uf_inventory_free(&review->inventory);
}
