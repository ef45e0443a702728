#include "contrib/cli/ui/archive.h"

#include <sys/stat.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "contrib/cli/cluster/saved.h"
#include "contrib/cli/ui/warnings.h"

#define LOOK_MS UF_SECOND

int uf_archive_check_file(struct uf_cli *cli, const char *flag, const char *path)
{
	struct stat facts = { 0 };

	if (!uf_same(path, "-") && stat(path, &facts))
		return uf_cli_fail(cli, UF_EXIT_USAGE, "%s: %m", path);
	if (!S_ISREG(facts.st_mode))
		return uf_cli_fail(cli, UF_EXIT_USAGE,
				   "%s: %s is not a plain file, and ui reads it more than once",
				   flag, uf_file_name(path));
	return 0;
}

static uint64_t stamp_of(const struct uf_archive *archive)
{
	uint64_t stamp = 0;

	UF_EACH (path, archive->paths)
		stamp = stamp * 31 + uf_file_stamp(*path);
	return stamp;
}

#define POST_LIST(board, kind, list) \
	uf_board_post_list(board, kind, *(const struct uf_list *)&(list), (struct uf_strings){ 0 })

static bool post(struct uf_board *board, const struct uf_inventory *inventory,
		 struct uf_strings problems)
{
	const struct uf_snapshot *snapshot = inventory->snapshot ?: &(struct uf_snapshot){ 0 };

	board->taken_ms = snapshot->taken_ms;
	board->tried = true;
	/* The files hold more than the topology, such as firmware, and its version stands for that.
	 */
	return uf_board_post_topology(board, inventory, problems) &&
	       uf_board_post_problems(board, UF_POST_TOPOLOGY, problems, true) &&
	       POST_LIST(board, &uf_alarm_kind, inventory->alarms) &&
	       POST_LIST(board, &uf_maintenance_kind, snapshot->maintenances) &&
	       POST_LIST(board, &uf_device_group_kind, snapshot->device_groups);
}

/* A failure leaves the board as it was, and the reason in 'err'. */
static int read_files(struct uf_archive *archive, struct uf_error *err)
{
	struct uf_cli cli = *archive->cli;
	struct uf_warnings warnings = { .arena = &cli.arena };
	struct uf_inventory inventory = { 0 };

	cli.arena = (struct uf_arena){ 0 };
	archive->read_stamp = archive->seen_stamp = stamp_of(archive);
	uf_warnings_start(&warnings);

	int status = uf_saved_scans_read(&cli, &uf_switch_kind, &inventory);

	uf_warnings_end();
	if (!status && (cli.arena.failed || !post(archive->board, &inventory, warnings.list)))
		status = uf_cli_no_memory(&cli);
	if (status)
		*err = cli.err;
	uf_inventory_free(&inventory);
	uf_arena_free(&cli.arena);
	return status;
}

int uf_archive_open(struct uf_archive *archive, struct uf_cli *cli, struct uf_board *board)
{
	*archive = (struct uf_archive){ .cli = cli, .board = board };
	UF_EACH (argument, cli->flags[UF_FLAG_FROM]) {
		struct uf_saved_scan file;
		int status = uf_saved_scan_split(cli, *argument, &file)
				     ?: uf_archive_check_file(cli, "--from", file.path);

		if (status)
			return status;
		uf_strings_add(&cli->arena, &archive->paths, file.path);
	}
	board->from_files = true;
	board->origin =
		uf_text_clean(&cli->arena, uf_strings_join(&cli->arena, archive->paths, ", "));
	return read_files(archive, &cli->err);
}

int64_t uf_archive_run(struct uf_archive *archive, int64_t now_ms)
{
	if (now_ms < archive->due_ms)
		return archive->due_ms;

	uint64_t stamp = stamp_of(archive);
	bool resting = stamp == archive->seen_stamp; /* It is no longer being written. */
	struct uf_error err;

	archive->seen_stamp = stamp;
	if (resting && stamp != archive->read_stamp) {
		bool failed = read_files(archive, &err);

		if (failed)
			uf_error_prefix(&err, "what was read before is still shown");
		uf_board_post_doubt(archive->board, failed ? err.text : "");
	}
	return archive->due_ms = now_ms + LOOK_MS;
}
