#include "contrib/cli/review/places.h"

#include <bsd/stdlib.h>
#include <dirent.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/log.h"
#include "common/base/replace.h"
#include "common/base/text.h"
#include "contrib/cli/cluster/snapshot-file.h"
#include "contrib/cli/words.h"

#define TWO "[0-9][0-9]"
#define DATED_PAGE "report-" TWO TWO TWO TWO "T" TWO TWO TWO "Z.html"

enum { KEEP_LIMIT = 100000 };

int uf_places_choose(struct uf_cli *cli, struct uf_places *places)
{
	const char *file = uf_cli_flag(cli, UF_FLAG_FILE), *keep = uf_cli_flag(cli, UF_FLAG_KEEP);
	const char *bad;

	*places = (struct uf_places){ .folder = uf_cli_flag(cli, UF_FLAG_DIR),
				      .keep = strtonum(keep ?: "30", 1, KEEP_LIMIT, &bad) };
	if (cli->arguments.n)
		return uf_cli_misuse(cli, "name the page to write with -f, or a scan with --from");
	if (uf_cli_flag(cli, UF_FLAG_OUTPUT))
		return uf_cli_misuse(cli, "a report is HTML: name its file with -f");
	if (file && places->folder)
		return uf_cli_misuse(cli, "choose one of --file and --dir");
	if (keep && !places->folder)
		return uf_cli_misuse(cli, "--keep counts the pages in the folder of --dir");
	if (bad)
		return uf_cli_misuse(cli, "--keep takes a number from 1 to %d", KEEP_LIMIT);
	if (places->folder)
		file = uf_sprintf(&cli->arena, "%s/latest.html", places->folder);
	if (!file && isatty(STDOUT_FILENO))
		return uf_cli_misuse(cli, "a report is HTML: name its file with -f");
	if (!file || uf_same(file, "-"))
		return 0;

	const char *dot = strrchr(file, '.');

	places->page = file;
	places->memory = uf_sprintf(
		&cli->arena, "%.*s.snapshot.json",
		(int)(uf_same(dot, ".html") ? (size_t)(dot - file) : strlen(file)), file);
	return cli->arena.failed ? uf_cli_no_memory(cli) : 0;
}

int uf_places_recall(struct uf_cli *cli, const struct uf_places *places,
		     struct uf_snapshot *snapshot)
{
	struct stat status;

	if ((places->folder ? lstat : stat)(places->memory, &status))
		return -ENOENT;
	if (!S_ISREG(status.st_mode))
		return uf_fail(&cli->err, -EINVAL, "%s is not a regular file", places->memory);
	return uf_snapshot_load(&cli->arena, places->memory, snapshot, &cli->err);
}

static int is_dated_page(const struct dirent *entry)
{
	return !fnmatch(DATED_PAGE, entry->d_name, 0);
}

/* Pages that the clock puts after 'newest' neither count nor go. */
static void prune(struct uf_cli *cli, const struct uf_places *places, const char *newest)
{
	struct dirent **pages;
	int n = scandir(places->folder, &pages, is_dated_page, alphasort);
	size_t kept = 0;

	if (n < 0) {
		uf_log(UF_LOG_WARNING, "cannot list %s: %m", places->folder);
		return;
	}
	while (n--) {
		const char *path =
			uf_sprintf(&cli->arena, "%s/%s", places->folder, pages[n]->d_name);

		if (path && strcmp(path, newest) <= 0 && ++kept > places->keep && unlink(path))
			uf_log(UF_LOG_WARNING, "cannot remove %s: %m", path);
		free(pages[n]);
	}
	free(pages);
}

/* A file that the user named may be a link. In a folder, somebody else may have made it one. */
static int replace(struct uf_cli *cli, const struct uf_places *places, const char *path,
		   const char *text)
{
	if (!text)
		return uf_cli_no_memory(cli);
	return (places->folder ? uf_replace_entry : uf_replace_file)(path, text, &cli->err) < 0
		       ? UF_EXIT_UNREACHABLE
		       : 0;
}

static int write_dated(struct uf_cli *cli, const struct uf_places *places, const char *text,
		       int64_t now_ms)
{
	const char *path = uf_sprintf(&cli->arena, "%s/report-%s.html", places->folder,
				      uf_stamp(&cli->arena, now_ms));

	if (cli->arena.failed)
		return uf_cli_no_memory(cli);
	if (mkdir(places->folder, ACCESSPERMS) && errno != EEXIST)
		return uf_cli_fail(cli, UF_EXIT_UNREACHABLE, "cannot make %s: %m", places->folder);
	if (replace(cli, places, path, text))
		return UF_EXIT_UNREACHABLE;
	prune(cli, places, path);
	return 0;
}

/* The snapshot goes last, so that no change is forgotten before a page has shown it. */
int uf_places_write(struct uf_cli *cli, const struct uf_places *places,
		    const struct uf_bulletin *page)
{
	char *text = uf_bulletin_text(page);
	int status = text ? 0 : uf_cli_no_memory(cli);

	if (!status && places->folder)
		status = write_dated(cli, places, text, page->now_ms);
	if (!status && places->page)
		status = replace(cli, places, places->page, text);
	else if (!status)
		fputs(text, stdout);
	free(text);
	if (status || !places->page)
		return status;
	if (page->no_snapshot) {
		uf_log(UF_LOG_INFO, "Wrote %s, which says why it is empty.", places->page);
		return 0;
	}
	text = uf_snapshot_text(page->snapshot);
	status = replace(cli, places, places->memory, text);
	free(text);
	if (!status)
		uf_log(UF_LOG_INFO, "Wrote %s, and %s for the next report to compare with.",
		       places->page, places->memory);
	return status;
}
