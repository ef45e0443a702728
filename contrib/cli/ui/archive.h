/* Posts what the files of --from hold, and again when one of them is replaced. */
#pragma once

#include "contrib/cli/ui/board.h"

struct uf_archive {
	struct uf_cli *cli;
	struct uf_board *board;
	struct uf_strings paths;
	uint64_t read_stamp, seen_stamp;
	int64_t due_ms;
};

/* Reads the files. Returns an exit status. */
int uf_archive_open(struct uf_archive *archive, struct uf_cli *cli, struct uf_board *board);

/* Returns when to be called again at the latest. */
int64_t uf_archive_run(struct uf_archive *archive, int64_t now_ms);

/* The commands that the web view runs read each file anew, which a pipe does not allow. Returns an
 * exit status. */
int uf_archive_check_file(struct uf_cli *cli, const char *flag, const char *path);
