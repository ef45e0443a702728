#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/ceph/conf.h"
#include "common/host/ceph-files.h"

#define PLAIN "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.@+-"

enum { DAEMON_LIMIT = 512 };

static const char *const server_types[] = { "mon", "mgr", "osd", "mds" };

static void add_problem(struct uf_ceph_reader *reader, const char *path, const char *cause,
			bool refused)
{
	UF_EACH (problem, reader->ceph->problems)
		if (uf_same(problem->path, path))
			return;
	UF_APPEND(reader->arena, &reader->ceph->problems,
		  { uf_strdup(reader->arena, path), uf_strdup(reader->arena, cause), refused });
}

static void add_failure(struct uf_ceph_reader *reader, const char *path)
{
	add_problem(reader, path, uf_sprintf(reader->arena, "%s: %m", path), false);
}

static void add_source(struct uf_ceph_reader *reader, const char *path)
{
	if (uf_strings_have(reader->ceph->sources, path))
		return;
	uf_strings_add(reader->arena, &reader->ceph->sources, uf_strdup(reader->arena, path));
	reader->ceph->stamp += uf_file_stamp(path);
}

bool uf_ceph_changed(const struct uf_ceph *ceph)
{
	uint64_t stamp = 0;

	UF_EACH (path, ceph->sources)
		stamp += uf_file_stamp(*path);
	return stamp != ceph->stamp;
}

static int add_piece(void *stream, char *piece, struct uf_error *err)
{
	return fputs(piece, stream) == EOF ? uf_no_memory(err) : 0;
}

char *uf_ceph_file_text(struct uf_ceph_reader *reader, const char *path, bool *missing)
{
	struct uf_error err;
	struct stat status;
	char *text = NULL;
	size_t size;

	if (!path)
		return NULL;
	add_source(reader, path);
	if (stat(path, &status)) {
		if (errno != ENOENT && errno != ENOTDIR)
			add_failure(reader, path);
		else if (missing)
			*missing = true;
		return NULL;
	}

	FILE *stream = open_memstream(&text, &size);
	int rc = stream ? 0 : -ENOMEM;

	if (stream && (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
		rc = uf_file_read_pieces(path, UF_CEPH_FILE_LIMIT, add_piece, stream, &err);
	if ((stream && fclose(stream)) || !text || rc == -ENOMEM)
		reader->arena->failed = true;
	else if (rc < 0)
		add_problem(reader, path, err.text, false);
	else
		return text;
	free(text);
	return NULL;
}

static bool is_plain(const char *name)
{
	return *name && *name != '.' && !name[strspn(name, PLAIN)];
}

struct uf_strings uf_ceph_folder(struct uf_ceph_reader *reader, const char *path)
{
	struct uf_strings names = { 0 };

	if (!path)
		return names;
	add_source(reader, path);

	DIR *folder = opendir(path);

	if (!folder) {
		if (errno != ENOENT && errno != ENOTDIR)
			add_failure(reader, path);
		return names;
	}
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (is_plain(entry->d_name))
			uf_strings_add(reader->arena, &names,
				       uf_strdup(reader->arena, entry->d_name));
	closedir(folder);
	uf_strings_sort_naturally(names);
	return names;
}

/* Sets the daemon's options. Returns false if there is no such file. */
static bool read_conf(struct uf_ceph_reader *reader, const char *path,
		      struct uf_ceph_daemon *daemon)
{
	struct uf_error err;
	bool missing = false;
	char *text = uf_ceph_file_text(reader, path, &missing);
	int rc = text ? uf_ceph_conf_parse(reader->arena, path, text, &daemon->options, &err) : 0;

	daemon->options_read = missing || (text && !rc);
	if (rc < 0) {
		daemon->options = (struct uf_ceph_options){ 0 };
		reader->arena->failed |= rc == -ENOMEM;
		add_problem(reader, path, err.text, rc == -EINVAL);
	}
	free(text);
	return !missing;
}

/* It may be a pipe that a shell has handed us. Any other could stall the hook for good. */
static void read_dump(struct uf_ceph_reader *reader, const char *path)
{
	struct uf_ceph *ceph = reader->ceph;
	struct uf_error err;
	struct stat status;
	char *text;

	add_source(reader, path);
	if (!uf_after(path, "/dev/") && !uf_after(path, "/proc/") && !stat(path, &status) &&
	    S_ISFIFO(status.st_mode)) {
		add_problem(
			reader, path,
			uf_sprintf(reader->arena, "%s: this is a named pipe, and not a file", path),
			false);
		return;
	}

	int rc = uf_file_read(path, UF_CEPH_FILE_LIMIT, &text, &err)
			 ?: uf_ceph_dump_parse(reader->arena, uf_file_name(path), text, &ceph->dump,
					       &err);

	ceph->has_dump = !rc;
	if (rc < 0) {
		ceph->dump = (struct uf_ceph_options){ 0 };
		reader->arena->failed |= rc == -ENOMEM;
		add_problem(reader, path, err.text, false);
	}
	free(text);
}

/* Adds a daemon that is otherwise 'like'. With no 'id' it stands for any of its type. */
static void add_daemon(struct uf_ceph_reader *reader, struct uf_ceph_daemon like, const char *type,
		       const char *id)
{
	like.type = type;
	like.id = id;
	like.name = id ? uf_sprintf(reader->arena, "%s.%s", type, id) : type;
	UF_EACH (daemon, reader->ceph->daemons)
		if (uf_same(daemon->name, like.name) && uf_same(daemon->fsid, like.fsid) &&
		    uf_same(daemon->cluster, like.cluster))
			return;
	if (reader->ceph->daemons.n < DAEMON_LIMIT)
		UF_APPEND(reader->arena, &reader->ceph->daemons, like);
	else
		add_problem(reader, "daemons", "there are more daemons than the limit of 512",
			    false);
}

/* Returns the type of a name such as "osd" or "osd.3", or NULL, and sets '*id'. */
static const char *server_type(const char *name, const char **id)
{
	for (size_t i = 0; i < UF_COUNT(server_types); i++) {
		const char *rest = uf_after(name, server_types[i]);

		if (rest && (!*rest || *rest == '.')) {
			*id = *rest ? rest + 1 : NULL;
			return server_types[i];
		}
	}
	return NULL;
}

/* FOLDER/TYPE.ID/config. A gateway is a client to Ceph. */
static void find_cephadm_daemons(struct uf_ceph_reader *reader, const char *folder,
				 const char *fsid)
{
	struct uf_strings names = uf_ceph_folder(reader, folder);

	UF_EACH (name, names) {
		struct uf_ceph_daemon daemon = { .cluster = "ceph", .fsid = fsid };
		const char *id = *name;
		const char *type = uf_after(*name, "rgw.") ? "client" : server_type(*name, &id);

		if (!type || !id)
			continue;
		daemon.instance = uf_sprintf(reader->arena, "ceph-%s@%s", fsid, *name);
		daemon.run_file = uf_sprintf(reader->arena, "%s/%s/unit.run", folder, *name);
		if (read_conf(reader, uf_sprintf(reader->arena, "%s/%s/config", folder, *name),
			      &daemon))
			add_daemon(reader, daemon, type, id);
	}
}

/* FOLDER/CLUSTER-ID, where FOLDER is named 'kind'. */
static void find_packaged_daemons(struct uf_ceph_reader *reader, const char *folder,
				  const char *kind, struct uf_ceph_daemon conf)
{
	struct uf_strings names = uf_ceph_folder(reader, folder);
	struct uf_arena *arena = reader->arena;

	UF_EACH (name, names) {
		const char *id = uf_after(*name, conf.cluster);
		struct uf_ceph_daemon daemon = conf;

		if (!id || *id != '-') {
			if (!(id = strchr(*name, '-')))
				continue;
			daemon = (struct uf_ceph_daemon){ 0 };
			daemon.cluster = uf_strndup(arena, *name, id - *name);
			if (!daemon.cluster || !read_conf(reader,
							  uf_sprintf(arena, "%s/etc/ceph/%s.conf",
								     reader->root, daemon.cluster),
							  &daemon))
				continue;
		}
		daemon.instance = uf_sprintf(arena, "ceph-%s@%s", kind, id + 1);
		add_daemon(reader, daemon, uf_same(kind, "radosgw") ? "client" : kind, id + 1);
	}
}

static bool is_fsid(const char *name)
{
	return strlen(name) == 36 && !name[strspn(name, "0123456789abcdef-")];
}

static void find_daemons(struct uf_ceph_reader *reader, struct uf_ceph_daemon conf)
{
	const char *top = uf_sprintf(reader->arena, "%s/var/lib/ceph", reader->root), *id;
	struct uf_strings names = uf_ceph_folder(reader, top);

	UF_EACH (name, names) {
		const char *folder = uf_sprintf(reader->arena, "%s/%s", top, *name);

		if (is_fsid(*name))
			find_cephadm_daemons(reader, folder, *name);
		else if (uf_same(*name, "radosgw") || (server_type(*name, &id) && !id))
			find_packaged_daemons(reader, folder, *name, conf);
	}
}

/* With no daemon's folder to go by, the sections of ceph.conf stand in. A file that was asked for
 * by name is taken to be a server's. */
static void assume_daemons(struct uf_ceph_reader *reader, struct uf_ceph_daemon conf, bool named)
{
	struct uf_ceph *ceph = reader->ceph;
	const char *previous = NULL;

	UF_EACH (option, conf.options) {
		struct uf_ceph_daemon daemon = conf;

		if (uf_same(option->section, previous))
			continue;
		daemon.name = previous = option->section;
		daemon.type = server_type(daemon.name, &daemon.id);
		if (!daemon.type || !is_plain(daemon.name) || (!daemon.id && !named))
			continue;

		const char *host =
			uf_or(uf_ceph_get(reader->arena, ceph, &daemon, "host").text, "");

		daemon.maybe_elsewhere = !named && !*host;
		if (!*host ||
		    uf_same(uf_strndup(reader->arena, host, strcspn(host, ".")), ceph->host))
			add_daemon(reader, daemon, daemon.type, daemon.id);
	}
	UF_EACH (daemon, ceph->daemons)
		named &= !uf_same(daemon->type, "osd");
	if (named)
		add_daemon(reader, conf, "osd", NULL);
}

/* Ceph names the cluster after the file that it is given. */
static const char *cluster_of(struct uf_arena *arena, const char *path)
{
	const char *name = basename(path), *dot = strrchr(name, '.');

	return dot && uf_same(dot, ".conf") ? uf_strndup(arena, name, dot - name) : "ceph";
}

static void read_all(struct uf_ceph_reader *reader, const struct uf_ceph_config *where)
{
	struct uf_ceph *ceph = reader->ceph;
	struct uf_ceph_daemon conf = { .cluster = "ceph" };
	const char *path =
		where->conf ?: uf_sprintf(reader->arena, "%s/etc/ceph/ceph.conf", reader->root);
	bool has_conf = read_conf(reader, path, &conf);

	if (where->root && access(where->root, F_OK))
		add_failure(reader, where->root);
	if (where->conf && !has_conf) {
		errno = ENOENT;
		add_failure(reader, path);
		conf.options_read = false;
	}
	find_daemons(reader, conf);
	if (where->conf)
		conf.cluster = cluster_of(reader->arena, path);
	if (!ceph->daemons.n && conf.options_read)
		assume_daemons(reader, conf, where->conf);
	if (has_conf || (where->dump && !ceph->daemons.n))
		add_daemon(reader, conf, "client", "admin");
	if (where->dump)
		read_dump(reader, where->dump);
	if (!reader->arena->failed)
		uf_ceph_read_limits(reader);
}

int uf_ceph_read(const struct uf_ceph_config *where, struct uf_ceph *ceph, struct uf_error *err)
{
	const char *root = uf_or(where->root, "");
	size_t length = strlen(root);
	char host[HOST_NAME_MAX + 1] = "";

	*ceph = (struct uf_ceph){ 0 };
	while (length && root[length - 1] == '/')
		length--;
	gethostname(host, sizeof(host) - 1);
	ceph->host = uf_strndup(&ceph->arena, host, strcspn(host, "."));

	struct uf_ceph_reader reader = { ceph, &ceph->arena,
					 uf_strndup(&ceph->arena, root, length) };

	if (!ceph->arena.failed)
		read_all(&reader, where);
	return ceph->arena.failed ? uf_no_memory(err) : 0;
}
