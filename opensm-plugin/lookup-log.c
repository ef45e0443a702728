/* /api/v1/log?of=opensm. It reads the file, and takes none of OpenSM's locks. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/logs/opensm.h"
#include "k8s-sync/clock.h"
#include "opensm-plugin/lookups.h"
#include "opensm-plugin/osm.h"

enum { TAIL_SIZE = 1 << 20 };

struct uf_log_source uf_log_source_of(struct uf_arena *arena, const struct osm_opensm *osm)
{
	FILE *out = osm->log.out_port;
	const char *path = out == stdout   ? "/dev/stdout"
			   : out == stderr ? "/dev/stderr"
					   : osm->log.log_file_name;

	return (struct uf_log_source){ uf_strdup(arena, path),
				       uf_strdup(arena, osm->subn.opt.event_plugin_options) };
}

/* Returns the whole lines among the 'n' bytes. OpenSM's buffer may hold the rest of the last. */
static char *whole_lines(char *bytes, size_t n, bool is_start)
{
	/* A file that was truncated for its size has a hole. */
	for (size_t i = 0; i < n; i++)
		if (!bytes[i])
			bytes[i] = '\n';
	while (n && bytes[n - 1] != '\n')
		n--;
	bytes[n] = '\0';
	return is_start ? bytes : strchrnul(bytes, '\n');
}

static int read_tail(struct uf_arena *arena, const char *path, const char **text,
		     struct uf_error *err)
{
	struct stat status;

	if (stat(path, &status))
		return uf_fail(err, -EIO, "cannot read %s: %m", path);
	if (!S_ISREG(status.st_mode))
		return uf_fail(err, -EIO,
			       "OpenSM logs to %s, which is no file: set log_file in opensm.conf",
			       path);

	size_t size = MIN(status.st_size, TAIL_SIZE);
	off_t start = status.st_size - (off_t)size;
	char *bytes = uf_alloc_raw(arena, size + 1, 1);

	if (!bytes)
		return uf_no_memory(err);

	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	ssize_t n = fd < 0 ? -1 : pread(fd, bytes, size, start);
	int rc = n < 0 ? uf_fail(err, -EIO, "cannot read %s: %m", path) : 0;

	if (fd >= 0)
		close(fd);
	if (rc == 0)
		*text = whole_lines(bytes, n, start == 0);
	return rc;
}

/* The keys are plain numbers, which OpenSM never frees. */
static struct uf_secrets secrets_of(struct uf_arena *arena, const struct uf_lookups *lookups)
{
	const osm_subn_opt_t *options = &lookups->osm->subn.opt;
	const uint64_t keys[] = { options->m_key, options->sm_key, options->sa_key,
				  options->cc_key };
	struct uf_secrets secrets = { .arena = arena };

	for (size_t i = 0; i < UF_COUNT(keys); i++)
		uf_secrets_add(&secrets, uf_sprintf(arena, "0x%" PRIx64, cl_ntoh64(keys[i])));
	uf_secrets_add_conf(&secrets, uf_sprintf(arena, "event_plugin_options %s",
						 uf_or(lookups->log.plugin_options, "")));
	return secrets;
}

int uf_lookup_log(struct uf_query *query)
{
	const struct uf_lookups *lookups = query->context;
	struct uf_excerpt excerpt = { .fabric = query->fabric, .daemon = query->daemon };
	struct uf_log_request request;
	struct uf_error problem;
	const char *tail = "";
	int rc = uf_log_request_parse(query->arguments, &request, &query->err);

	if (rc < 0)
		return rc;
	if (read_tail(&query->arena, uf_or(lookups->log.path, ""), &tail, &problem) < 0)
		excerpt.problem = problem.text;

	struct uf_secrets secrets = secrets_of(&query->arena, lookups);
	char *text = uf_log_scrub(&secrets, tail);

	if (!text)
		return uf_no_memory(&query->err);
	excerpt.lines = uf_opensm_log_parse(&query->arena, text, uf_wall_ms());
	query->arena.failed |= !uf_excerpt_write(&excerpt, &request, query->body);
	free(text);
	return 0;
}
