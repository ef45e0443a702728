/* Finds the units and the processes of Ceph's daemons, without asking systemd. */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/ceph/unit.h"
#include "common/host/ceph-files.h"

/* The first wins. */
static const char *const systemd_folders[] = {
	"etc/systemd", "run/systemd", "usr/local/lib/systemd", "usr/lib/systemd", "lib/systemd",
};

/* Returns whether the file is there. */
static bool apply(struct uf_ceph_reader *reader, struct uf_ceph_unit *unit, const char *path)
{
	bool missing = false;
	char *text = uf_ceph_file_text(reader, path, &missing);

	if (text)
		uf_ceph_unit_apply(reader->arena, unit, path, text);
	else if (!missing)
		unit->incomplete = true;
	free(text);
	return !missing;
}

static bool apply_first(struct uf_ceph_reader *reader, struct uf_ceph_unit *unit, const char *name)
{
	for (size_t i = 0; i < UF_COUNT(systemd_folders); i++)
		if (apply(reader, unit,
			  uf_sprintf(reader->arena, "%s/%s/%s", reader->root, systemd_folders[i],
				     name)))
			return true;
	return false;
}

static int compare_file_names(const void *a, const void *b)
{
	return strcmp(basename(*(const char *const *)a), basename(*(const char *const *)b));
}

/* Applies NAME.d/FILE.conf for each of 'names', in the order of FILE. Of those with one name only
 * the first that is found counts. */
static void apply_drop_ins(struct uf_ceph_reader *reader, struct uf_ceph_unit *unit,
			   const char *const *names, size_t n_names)
{
	struct uf_arena *arena = reader->arena;
	struct uf_strings seen = { 0 }, paths = { 0 };

	for (size_t i = 0; i < UF_COUNT(systemd_folders) * n_names; i++) {
		const char *folder = uf_sprintf(arena, "%s/%s/%s.d", reader->root,
						systemd_folders[i / n_names], names[i % n_names]);
		struct uf_strings files = uf_ceph_folder(reader, folder);

		UF_EACH (file, files)
			if (uf_same(strrchr(*file, '.'), ".conf") &&
			    !uf_strings_have(seen, *file)) {
				uf_strings_add(arena, &seen, *file);
				uf_strings_add(arena, &paths,
					       uf_sprintf(arena, "%s/%s", folder, *file));
			}
	}
	UF_SORT(paths, compare_file_names);
	UF_EACH (path, paths)
		apply(reader, unit, *path);
}

static void read_unit(struct uf_ceph_reader *reader, struct uf_ceph_daemon *daemon)
{
	int stem = (int)strcspn(daemon->instance, "@");
	const char *const names[] = {
		uf_sprintf(reader->arena, "system/%s.service", daemon->instance),
		uf_sprintf(reader->arena, "system/%.*s@.service", stem, daemon->instance),
		"system/ceph-.service",
		"system/service",
	};

	if (reader->arena->failed)
		return;
	for (size_t i = 0; i < 2 && !daemon->unit.name; i++)
		if (apply_first(reader, &daemon->unit, names[i]))
			daemon->unit.name = basename(names[i]);
	if (daemon->unit.name)
		apply_drop_ins(reader, &daemon->unit, names, UF_COUNT(names));
}

/* A process may end at any moment, so a file that cannot be read is empty. Returns its length. */
static size_t read_process_file(const char *proc, const char *pid, const char *name, char *text,
				size_t size)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s/%s", proc, pid, name);

	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);

	if (fd >= 0)
		close(fd);
	text[MAX(length, 0)] = '\0';
	return MAX(length, 0);
}

/* Packages start "ceph-osd --id 3", and cephadm "ceph-osd -n osd.3". */
static bool runs(const struct uf_ceph_daemon *daemon, const char *arguments, size_t length)
{
	const char *program = basename(arguments), *flag = NULL;

	if (uf_same(daemon->type, "client") ? !uf_same(program, "radosgw")
					    : !uf_same(uf_after(program, "ceph-"), daemon->type))
		return false;
	for (const char *word = arguments; word < arguments + length; word += strlen(word) + 1) {
		if (uf_same(flag, "--id") || uf_same(flag, "-i"))
			return uf_same(word, daemon->id);
		if (uf_same(flag, "--name") || uf_same(flag, "-n"))
			return uf_same(word, daemon->name);
		flag = word;
	}
	return false;
}

/* If two clusters have a daemon of one name, both get the lower limit. */
static void read_process(struct uf_ceph_reader *reader, const char *proc, const char *pid)
{
	char arguments[1024], text[4096];

	/* Unlike the arguments, the name can be read without waiting for the process's memory. */
	read_process_file(proc, pid, "comm", text, sizeof(text));
	if (!uf_after(text, "ceph-") && !uf_after(text, "radosgw"))
		return;

	size_t length = read_process_file(proc, pid, "cmdline", arguments, sizeof(arguments));

	UF_EACH (daemon, reader->ceph->daemons) {
		if (!daemon->instance || !runs(daemon, arguments, length))
			continue;
		read_process_file(proc, pid, "limits", text, sizeof(text));

		struct uf_ceph_limit limit = uf_ceph_process_memlock("its running process", text);

		if (limit.place &&
		    (!daemon->running_memlock.place || limit.value < daemon->running_memlock.value))
			daemon->running_memlock = limit;
	}
}

static void read_processes(struct uf_ceph_reader *reader)
{
	const char *proc = uf_sprintf(reader->arena, "%s/proc", reader->root);
	DIR *folder = proc ? opendir(proc) : NULL;

	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (!entry->d_name[strspn(entry->d_name, "0123456789")])
			read_process(reader, proc, entry->d_name);
	closedir(folder);
}

void uf_ceph_read_limits(struct uf_ceph_reader *reader)
{
	static const char *const manager[] = { "system.conf" };
	struct uf_ceph_unit defaults = uf_ceph_default_unit;
	bool any = false;

	UF_EACH (daemon, reader->ceph->daemons)
		any |= daemon->instance != NULL;
	if (!any)
		return;
	apply_first(reader, &defaults, *manager);
	apply_drop_ins(reader, &defaults, manager, 1);
	UF_EACH (daemon, reader->ceph->daemons) {
		if (!daemon->instance)
			continue;

		char *text = uf_ceph_file_text(reader, daemon->run_file, NULL);

		if (text)
			daemon->container_memlock =
				uf_ceph_container_memlock(daemon->run_file, text);
		free(text);
		daemon->unit = defaults;
		read_unit(reader, daemon);
	}
	read_processes(reader);
}
