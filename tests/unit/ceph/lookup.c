/* Prints what "ceph-conf -c FILE --name osd.1 --lookup KEY" should, for each FILE, so that the two
 * can be compared: a JSON string, null for a key that is not set, or {"error": CAUSE}. */
#include <cjson/cJSON.h>
#include <stdio.h>

#include "common/ceph/conf.h"
#include "common/host/ceph.h"

static cJSON *look_up(const char *path, const char *key)
{
	struct uf_ceph_config where = { .root = "/dev/null", .conf = path };
	struct uf_error err;
	struct uf_ceph ceph;
	cJSON *answer = NULL;

	if (uf_ceph_read(&where, &ceph, &err) < 0) {
		fprintf(stderr, "%s\n", err.text);
	} else if (ceph.problems.n) {
		answer = cJSON_CreateObject();
		cJSON_AddStringToObject(answer, "error", ceph.problems.items->cause);
	} else {
		struct uf_ceph_daemon osd = ceph.daemons.items[ceph.daemons.n - 1];

		osd.name = "osd.1";
		osd.type = "osd";
		osd.id = "1";

		const char *text = uf_ceph_get(&ceph.arena, &ceph, &osd, key).text;

		answer = text ? cJSON_CreateString(text) : cJSON_CreateNull();
	}
	uf_arena_free(&ceph.arena);
	return answer;
}

int main(int argc, char **argv)
{
	if (argc < 3) {
		fputs("Usage: lookup KEY FILE...\n", stderr);
		return 2;
	}
	for (int i = 2; i < argc; i++) {
		cJSON *answer = look_up(argv[i], argv[1]);
		char *text = cJSON_PrintUnformatted(answer);

		cJSON_Delete(answer);
		if (!text)
			return 1;
		puts(text);
		cJSON_free(text);
	}
	return 0;
}
