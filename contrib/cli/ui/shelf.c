#include "contrib/cli/ui/shelf.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/words.h"

#define NO_FOLDER "there is no folder for files, since HOME is not set: give one with --dir"

struct entry {
	const char *name;
	struct stat facts;
};
struct entries UF_LIST(struct entry);

struct upload {
	const char *path;
	char *draft;
};

struct uf_shelf uf_shelf_choose(struct uf_arena *arena, const char *directory, const char *plan)
{
	const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");

	if (directory && *directory != '/') {
		char *here = getcwd(NULL, 0);

		directory = uf_sprintf(arena, "%s/%s", here ?: ".", directory);
		free(here);
	} else if (!directory && uf_after(state, "/")) {
		directory = uf_sprintf(arena, "%s/unifabric/files", state);
	} else if (!directory && uf_after(home, "/")) {
		directory = uf_sprintf(arena, "%s/.local/state/unifabric/files", home);
	}
	return (struct uf_shelf){ directory, plan };
}

const char *uf_shelf_name_fault(const char *name)
{
	char clean[2 * UF_SHELF_NAME_LIMIT];

	if (!*name)
		return "is empty";
	if (strlen(name) > UF_SHELF_NAME_LIMIT)
		return "is longer than the limit of 128 bytes";
	if (*name == '.')
		return "starts with a dot";
	if (strchr(name, '/'))
		return "holds a slash";
	uf_text_clean_into(clean, sizeof(clean), name, strlen(name));
	return uf_same(clean, name) ? NULL : "is not printable UTF-8, or has a space at an end";
}

static bool is_plan(const struct uf_shelf *shelf, const char *name)
{
	return shelf->plan && uf_same(basename(shelf->plan), name);
}

static bool locate(const struct uf_shelf *shelf, const char *name, const char **path,
		   struct uf_exchange *exchange)
{
	const char *fault = uf_shelf_name_fault(name);

	if (fault)
		return uf_exchange_refuse(exchange, UF_WEB_BAD_REQUEST, "the file's name %s",
					  fault);
	if (!shelf->directory)
		return uf_exchange_refuse(exchange, UF_WEB_NOT_FOUND, NO_FOLDER);
	*path = uf_sprintf(&exchange->arena, "%s/%s", shelf->directory, name);
	return *path || uf_exchange_refuse(exchange, UF_WEB_SERVER_ERROR, "out of memory");
}

bool uf_shelf_find(const struct uf_shelf *shelf, const char *name, const char **path,
		   struct uf_exchange *exchange)
{
	struct stat facts;

	if (is_plan(shelf, name)) {
		*path = shelf->plan;
		return true;
	}
	return locate(shelf, name, path, exchange) &&
	       ((!lstat(*path, &facts) && S_ISREG(facts.st_mode)) ||
		uf_exchange_refuse(exchange, UF_WEB_NOT_FOUND, "there is no file '%s' in %s", name,
				   shelf->directory));
}

/* Reading */

/* Reads one more than the limit at most. Returns 0 or a negative errno. */
static int scan(const struct uf_shelf *shelf, struct uf_arena *arena, struct entries *entries)
{
	DIR *folder = opendir(shelf->directory);
	const struct dirent *each;
	struct stat facts;

	if (!folder)
		return errno == ENOENT ? 0 : -errno;
	while (entries->n <= UF_SHELF_FILE_LIMIT && (each = readdir(folder)))
		if (!uf_shelf_name_fault(each->d_name) && !is_plan(shelf, each->d_name) &&
		    !fstatat(dirfd(folder), each->d_name, &facts, AT_SYMLINK_NOFOLLOW) &&
		    S_ISREG(facts.st_mode))
			UF_APPEND(arena, entries, { uf_strdup(arena, each->d_name), facts });
	closedir(folder);
	return 0;
}

static int64_t modified_ms(const struct entry *entry)
{
	return entry->facts.st_mtim.tv_sec * UF_SECOND + entry->facts.st_mtim.tv_nsec / 1000000;
}

static int compare_newest_first(const void *a, const void *b)
{
	const struct entry *x = a, *y = b;

	return UF_ORDER(modified_ms(y), modified_ms(x)) ?: uf_text_compare(x->name, y->name);
}

static void put_entry(const struct uf_shelf *shelf, const struct entry *entry,
		      struct uf_arena *arena, struct uf_sheet *sheet)
{
	const char *ending = strrchr(uf_or(entry->name, ""), '.') ?: "";
	bool given = is_plan(shelf, entry->name);
	bool plan = given || !strcasecmp(ending, ".csv") || !strcasecmp(ending, ".tsv");
	cJSON *json = cJSON_CreateObject();

	sheet->failed |=
		!uf_document_add_text(json, "name", uf_text_clean(arena, entry->name)) ||
		!uf_document_add_text(json, "kind", plan ? "plan" : "snapshot") ||
		!cJSON_AddNumberToObject(json, "bytes", (double)entry->facts.st_size) ||
		!uf_document_add_text(json, "modifiedAt", uf_moment(arena, modified_ms(entry))) ||
		(given && !cJSON_AddTrueToObject(json, "given"));
	uf_sheet_put(sheet, NULL, json);
}

void uf_shelf_list(const struct uf_shelf *shelf, struct uf_exchange *exchange)
{
	struct uf_arena *arena = &exchange->arena;
	const char *directory = uf_text_clean(arena, shelf->directory);
	struct uf_strings problems = { 0 };
	struct entries entries = { 0 };
	struct uf_sheet sheet = { 0 };
	struct entry plan;
	int rc = directory ? scan(shelf, arena, &entries) : 0;

	if (!directory)
		uf_strings_add(arena, &problems, NO_FOLDER);
	if (rc < 0)
		uf_strings_add(arena, &problems,
			       uf_sprintf(arena, "%s: %s", directory, strerror(-rc)));
	if (entries.n > UF_SHELF_FILE_LIMIT) {
		entries.n = UF_SHELF_FILE_LIMIT;
		uf_strings_add(arena, &problems,
			       uf_sprintf(arena, "%s has more files than the limit of %d",
					  directory, UF_SHELF_FILE_LIMIT));
	}
	UF_SORT(entries, compare_newest_first);
	uf_sheet_open_list(&sheet, "items");
	if (shelf->plan && !stat(shelf->plan, &plan.facts)) {
		plan.name = basename(shelf->plan);
		put_entry(shelf, &plan, arena, &sheet);
	}
	UF_EACH (entry, entries)
		put_entry(shelf, entry, arena, &sheet);
	uf_sheet_close_list(&sheet);
	uf_sheet_put_text(&sheet, "directory", directory);
	uf_sheet_put_texts(&sheet, "problems", problems);
	uf_exchange_send_sheet(exchange, &sheet);
}

void uf_shelf_send(const struct uf_shelf *shelf, const char *name, struct uf_exchange *exchange)
{
	const char *path;
	struct stat facts;

	if (!uf_shelf_find(shelf, name, &path, exchange))
		return;

	int fd = open(path, O_RDONLY | O_CLOEXEC | (is_plan(shelf, name) ? 0 : O_NOFOLLOW));

	if (fd >= 0 && !fstat(fd, &facts)) {
		exchange->reply = (struct uf_web_reply){ UF_WEB_OK, "application/octet-stream",
							 name, .fd = fd, .size = facts.st_size };
		return;
	}
	uf_exchange_send_error(exchange, UF_WEB_SERVER_ERROR, "%s: %m", path);
	if (fd >= 0)
		close(fd);
}

/* Writing */

static bool make_folder(const char *directory, struct uf_exchange *exchange)
{
	char *path = uf_sprintf(&exchange->arena, "%s/", directory);

	for (char *slash = path; slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		if (mkdir(path, S_IRWXU) && errno != EEXIST)
			return uf_exchange_refuse(exchange, UF_WEB_SERVER_ERROR,
						  "cannot make %s: %m", path);
	}
	return true;
}

static bool may_change(const struct uf_shelf *shelf, const char *name, struct uf_exchange *exchange)
{
	return !is_plan(shelf, name) ||
	       uf_exchange_refuse(exchange, UF_WEB_FORBIDDEN,
				  "'%s' was given with --plan, and is not changed from here", name);
}

bool uf_shelf_make_room(const struct uf_shelf *shelf, const char *name, bool may_replace,
			const char **path, struct uf_exchange *exchange)
{
	struct entries entries = { 0 };
	struct stat facts;

	if (!may_change(shelf, name, exchange) || !locate(shelf, name, path, exchange))
		return false;
	if (!lstat(*path, &facts))
		return (may_replace && S_ISREG(facts.st_mode)) ||
		       uf_exchange_refuse(exchange, UF_WEB_CONFLICT, "'%s' is there already", name);
	scan(shelf, &exchange->arena, &entries);
	if (entries.n >= UF_SHELF_FILE_LIMIT)
		return uf_exchange_refuse(exchange, UF_WEB_CONFLICT,
					  "%s has %d files, which is the limit: delete some",
					  shelf->directory, UF_SHELF_FILE_LIMIT);
	return make_folder(shelf->directory, exchange);
}

static void discard_draft(struct uf_exchange *exchange)
{
	unlink(((struct upload *)exchange->holder)->draft);
}

bool uf_shelf_begin_upload(const struct uf_shelf *shelf, const char *name,
			   struct uf_exchange *exchange)
{
	struct upload *upload = UF_NEW(&exchange->arena, struct upload, 1);
	const char *path;

	if (!uf_shelf_make_room(shelf, name, true, &path, exchange))
		return false;

	char *draft = uf_sprintf(&exchange->arena, "%s/.upload-XXXXXX", shelf->directory);

	if (!upload || !draft)
		return uf_exchange_refuse(exchange, UF_WEB_SERVER_ERROR, "out of memory");
	exchange->sink = mkostemp(draft, O_CLOEXEC);
	if (exchange->sink < 0)
		return uf_exchange_refuse(exchange, UF_WEB_SERVER_ERROR, "cannot write in %s: %m",
					  shelf->directory);
	*upload = (struct upload){ path, draft };
	exchange->holder = upload;
	exchange->release = discard_draft;
	return true;
}

static void send_name(const char *name, struct uf_exchange *exchange)
{
	struct uf_sheet sheet = { 0 };

	uf_sheet_put_text(&sheet, "name", name);
	uf_exchange_send_sheet(exchange, &sheet);
}

/* There is no fsync(), which would hold up every request: the sender still has the file. */
void uf_shelf_end_upload(const char *name, struct uf_exchange *exchange)
{
	const struct upload *upload = exchange->holder;
	int fd = exchange->sink;

	exchange->sink = -1;
	if (close(fd) || rename(upload->draft, upload->path)) {
		uf_exchange_send_error(exchange, UF_WEB_SERVER_ERROR, "%s: %m", upload->path);
		return;
	}
	exchange->release = NULL;
	send_name(name, exchange);
}

void uf_shelf_delete(const struct uf_shelf *shelf, const char *name, struct uf_exchange *exchange)
{
	const char *path;

	if (!may_change(shelf, name, exchange) || !uf_shelf_find(shelf, name, &path, exchange))
		return;
	if (unlink(path))
		uf_exchange_send_error(exchange, UF_WEB_SERVER_ERROR, "%s: %m", path);
	else
		send_name(name, exchange);
}
