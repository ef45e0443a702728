#include "contrib/cli/review/bundle.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/report/scrub.h"
#include "contrib/cli/program.h"
#include "contrib/cli/signals.h"
#include "contrib/cli/terminal.h"
#include "contrib/cli/words.h"

#define TAR_LIMIT_MS UF_HOUR

enum { OPEN_FOLDERS = 16 };

static bool is_lost(struct uf_bundle *bundle)
{
	if (uf_asked_to_stop())
		uf_error_set(&bundle->err, "interrupted");
	else if (bundle->arena->failed)
		uf_error_set(&bundle->err, "out of memory");
	return *bundle->err.text;
}

int uf_bundle_open(struct uf_bundle *bundle)
{
	struct uf_arena *arena = bundle->arena;
	char *draft = uf_file_beside(arena, bundle->path, ".unifabric-XXXXXX");
	static const int endings[] = { SIGHUP, SIGINT, SIGTERM };
	struct sigaction action;
	struct stat old;
	sigset_t signals;

	sigemptyset(&signals);
	for (size_t i = 0; i < UF_COUNT(endings); i++)
		if (!sigaction(endings[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(&signals, endings[i]);
	sigprocmask(SIG_BLOCK, &signals, &bundle->old_mask);
	if (!stat(bundle->path, &old) && !S_ISREG(old.st_mode))
		return uf_fail(&bundle->err, -EINVAL, "cannot replace %s: it is not a regular file",
			       bundle->path);
	if (!draft || !mkdtemp(draft))
		return uf_fail(&bundle->err, -EIO, "cannot write %s: %m", bundle->path);
	/* tar would take a relative path with a colon in it for one on another host. */
	bundle->scratch = *draft == '/' ? draft : uf_sprintf(arena, "./%s", draft) ?: draft;
	if (mkdir(uf_sprintf(arena, "%s/%s", bundle->scratch, bundle->name) ?: "", ACCESSPERMS))
		return uf_fail(&bundle->err, -EIO, "cannot write %s: %m", bundle->path);
	return 0;
}

static int remove_entry(const char *path, const struct stat *status UF_UNUSED, int type UF_UNUSED,
			struct FTW *place UF_UNUSED)
{
	return remove(path);
}

void uf_bundle_close(struct uf_bundle *bundle)
{
	uf_progress_end();
	if (bundle->scratch &&
	    nftw(bundle->scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS))
		uf_log(UF_LOG_WARNING, "cannot remove %s, which may hold secrets: %m",
		       bundle->scratch);
	sigprocmask(SIG_SETMASK, &bundle->old_mask, NULL);
}

/* Every file of the archive is written here. Returns how many secrets it lost. */
static size_t store(struct uf_bundle *bundle, const char *name, const char *text)
{
	char *path = uf_sprintf(bundle->arena, "%s/%s/%s", bundle->scratch, bundle->name, name);

	if (is_lost(bundle))
		return 0;

	char *slash = strrchr(path, '/');

	*slash = '\0';
	mkdir(path, ACCESSPERMS);
	*slash = '/';

	FILE *file = fopen(path, "wxe");
	bool json = uf_same(strrchr(name, '.'), ".json") && !strchr(name, '/');
	ssize_t removed =
		file ? uf_scrub(bundle->secrets, json ? UF_SCRUB_JSON : UF_SCRUB_TEXT, text, file)
		     : -1;
	bool failed = removed < 0 || ferror(file);

	if ((file && fclose(file)) || failed)
		uf_error_set(&bundle->err, "cannot write %s for %s: %m", name, bundle->path);
	return MAX(removed, 0);
}

void uf_bundle_add(struct uf_bundle *bundle, const char *name, const char *about, const char *text)
{
	struct uf_arena *arena = bundle->arena;
	size_t removed = store(bundle, name, text);

	uf_strings_add(
		arena, &bundle->contents,
		uf_sprintf(arena, "  %s: %s%s", name, about,
			   removed ? uf_sprintf(arena, " (%zu removed)", removed) ?: "" : ""));
}

void uf_bundle_lack(struct uf_bundle *bundle, const char *name, const char *why)
{
	uf_strings_add(bundle->arena, &bundle->gaps,
		       uf_sprintf(bundle->arena, "%s: %s", name, why));
}

/* Returns the last 'limit' bytes for the caller to free, or NULL with the cause in 'err'. */
static char *read_end(const char *path, size_t limit, size_t *length, bool *cut,
		      struct uf_error *err)
{
	struct stat status;

	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
		return uf_fail(err, NULL, "%s is not a regular file", path);

	FILE *file = fopen(path, "re");
	char *text = NULL;

	if (file && !fstat(fileno(file), &status)) {
		*length = MIN((size_t)status.st_size, limit);
		*cut = *length < (size_t)status.st_size;
		if (!fseeko(file, status.st_size - (off_t)*length, SEEK_SET))
			text = malloc(*length + 1);
	}
	if (text) {
		*length = fread(text, 1, *length, file);
		text[*length] = '\0';
	}
	if (!text || ferror(file)) {
		uf_error_set(err, "%s: %m", path);
		free(text);
		text = NULL;
	}
	if (file)
		fclose(file);
	return text;
}

/* A log has NULs where it was truncated in use, or its host crashed. No search gets past them. */
static void add_log(struct uf_bundle *bundle, const char *name, const char *about, const char *text,
		    size_t length, bool cut)
{
	const char *hole = memrchr(text, '\0', length), *start = hole ? hole + 1 : text;

	if (cut || hole) /* Half a line may have a secret without its name. */
		start = strchrnul(start, '\n');
	if (hole && strlen(start) <= 1)
		uf_bundle_lack(bundle, name,
			       uf_sprintf(bundle->arena, "%s is not text", about) ?: "");
	else if (start == text)
		uf_bundle_add(bundle, name, about, text);
	else
		uf_bundle_add(bundle, name, uf_sprintf(bundle->arena, "the end of %s", about) ?: "",
			      start + (*start != '\0'));
}

void uf_bundle_add_file(struct uf_bundle *bundle, const char *name, const char *path, bool is_log)
{
	struct uf_error err;
	size_t length = 0;
	bool cut = false;
	char *text = NULL;

	uf_progress("Adding %s", name);
	if (is_log)
		text = read_end(path, UF_BUNDLE_LOG_LIMIT, &length, &cut, &err);
	else
		uf_file_read(path, UF_BUNDLE_FILE_LIMIT, &text, &err);
	if (!text)
		uf_bundle_lack(bundle, name, err.text);
	else if (is_log)
		add_log(bundle, name, path, text, length, cut);
	else
		uf_bundle_add(bundle, name, "a copy", text);
	free(text);
}

/* The caller stops 'child'. */
static int run(struct uf_bundle *bundle, struct uf_strings words, int64_t limit_ms,
	       struct uf_child *child, struct uf_error *err)
{
	char **argv = UF_NEW(bundle->arena, char *, words.n + 1);

	*child = (struct uf_child){ 0 };
	if (is_lost(bundle))
		return uf_fail(err, -ECANCELED, "%s", bundle->err.text);
	memcpy(argv, words.items, words.n * sizeof(*argv));

	int rc = uf_child_start(child, argv, environ, false, err)
			 ?: uf_program_await(child, UF_BUNDLE_FILE_LIMIT, limit_ms, err);

	if (rc == -EINTR || rc == -ETIMEDOUT)
		return uf_fail(err, -ETIMEDOUT, "it was stopped after %s",
			       uf_span(bundle->arena, limit_ms));
	return rc;
}

bool uf_bundle_add_output(struct uf_bundle *bundle, const char *name, const char *about,
			  struct uf_strings argv, int64_t limit_ms, bool and_errors)
{
	struct uf_buffer *got, *errors;
	struct uf_child child;
	struct uf_error err;

	uf_progress("Running %s", about);

	int rc = run(bundle, argv, limit_ms, &child, &err);

	got = &child.out.got;
	errors = &child.errors.got;
	if (and_errors && errors->bytes)
		bundle->arena->failed |= uf_buffer_add(got, errors->bytes, strlen(errors->bytes));
	if (rc == -ENOENT)
		uf_error_set(&err, "%s is not installed", *argv.items);
	/* An error has only the start of what was said, which may be half a secret. */
	if (rc == -EIO && child.ended)
		*strchrnul(err.text, ':') = '\0';

	const char *said = rc && !and_errors && errors->bytes ? uf_trim(errors->bytes) : "";

	if (got->length)
		add_log(bundle, name,
			uf_sprintf(bundle->arena, "%s%s%s", about, rc ? ", which " : "",
				   rc ? uf_after(err.text, "it ") ?: err.text : "")
				?: "",
			got->bytes, got->length, false);
	else
		uf_bundle_lack(bundle, name, uf_or(said, rc ? err.text : "nothing was printed"));
	if (got->length && rc == -ETIMEDOUT)
		uf_bundle_lack(bundle, uf_sprintf(bundle->arena, "the rest of %s", name) ?: "",
			       err.text);
	uf_child_stop(&child);
	return rc != -ENOENT;
}

static void add_readme(struct uf_bundle *bundle, const char *heading)
{
	struct uf_arena *arena = bundle->arena;

	store(bundle, "README.txt",
	      uf_sprintf(arena, "%s\nContents:\n%s\n\nNot included:\n  %s\n", heading,
			 uf_strings_join(arena, bundle->contents, "\n") ?: "",
			 uf_or(uf_strings_join(arena, bundle->gaps, "\n  "), "nothing"))
		      ?: "");
}

int uf_bundle_pack(struct uf_bundle *bundle, const char *heading)
{
	const char *draft = uf_sprintf(bundle->arena, "%s/archive", bundle->scratch);
	const char *argv[] = { "tar", "-czf", draft, "-C", bundle->scratch, bundle->name };
	struct uf_child child;
	struct uf_error err;

	add_readme(bundle, heading);
	if (is_lost(bundle))
		return -EIO;
	uf_progress("Packing");
	unsetenv("TAR_OPTIONS");

	int rc = run(bundle, (struct uf_strings){ .items = argv, .n = UF_COUNT(argv) },
		     TAR_LIMIT_MS, &child, &err);

	uf_child_stop(&child);
	if (rc < 0)
		return uf_fail(&bundle->err, rc, "cannot write %s: tar: %s", bundle->path,
			       err.text);
	if (chmod(draft, S_IRUSR | S_IWUSR) || rename(draft, bundle->path))
		return uf_fail(&bundle->err, -EIO, "cannot write %s: %m", bundle->path);
	return 0;
}
