#include "tests/unit/events/rig.h"

#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "common/base/text.h"
#include "tests/unit/scratch.h"

struct uf_setup *rig_setup(const char *outputs)
{
	struct uf_sync_options options = { .source = UF_SOURCE_HOOK };
	struct uf_setup_files files = { 0 };
	struct uf_setup *setup;
	struct uf_error err;
	char text[1024];

	snprintf(text, sizeof(text),
		 "nodeName: gpu-1\noutputs: {kubernetes: {severity: \"off\"}, %s}\n", outputs);
	options.config_path = scratch_write("unifabric.yaml", text);
	if (uf_setup_load(&options, &files, &setup, &err) < 0)
		fail_msg("%s", err.text);
	uf_arena_free(&files.arena);
	return setup;
}

long rig_metric(struct uf_journal *journal, const char *series)
{
	char *text = NULL, start[256];
	size_t size;
	FILE *out = open_memstream(&text, &size);

	require(out);
	uf_journal_write_metrics(journal, out);
	fclose(out);
	snprintf(start, sizeof(start), "\n%s ", series);

	const char *found = uf_after(strstr(text, start), start);
	long value = found ? strtol(found, NULL, 10) : -1;

	free(text);
	return value;
}

int rig_syslog(const char *name)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_DGRAM, 0);

	snprintf(address.sun_path, sizeof(address.sun_path), "%s", scratch_path(name));
	require(fd >= 0 && !bind(fd, (struct sockaddr *)&address, sizeof(address)));
	return fd;
}
