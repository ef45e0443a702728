#include "opensm-plugin/runner.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"
#include "k8s-sync/client/child-input.h"
#include "opensm-plugin/programs.h"

enum { OUTPUT_LIMIT = 1 << 20 };

int uf_runner_start(struct uf_runner *runner, uint64_t port_guid, const struct uf_order *orders,
		    size_t n, struct uf_error *err)
{
	struct uf_guid_text guid = uf_guid_text(port_guid);
	char path[PATH_MAX], each[24];

	snprintf(each, sizeof(each), "%zu", sizeof(*orders));
	runner->rc = 0;
	return uf_find_program("act", path, err)
		       ?: uf_child_start_with_bytes(&runner->child,
						    (char *[]){ path, guid.text, each, NULL },
						    orders, n * sizeof(*orders), err);
}

static void clean(char *text, size_t size)
{
	char cleaned[sizeof(struct uf_receipt)];

	uf_text_clean_into(cleaned, size, text, size);
	memcpy(text, cleaned, strlen(cleaned) + 1);
}
#define CLEAN(array) clean(array, sizeof(array))

/* A child that we can no longer follow is not killed, since it may be burning. */
static void give_up(struct uf_runner *runner, int rc, const struct uf_error *why)
{
	if (runner->rc < 0)
		return;
	runner->rc = uf_fail(&runner->failure, rc, "the child 'act' failed: %s", why->text);
	uf_runner_dismiss(runner);
}

int uf_runner_take(struct uf_runner *runner, struct uf_receipt *receipt, struct uf_error *err)
{
	struct uf_buffer *said = &runner->child.out.got;
	struct uf_error why = { "" };
	int rc = runner->child.ended ? 0 : uf_child_check(&runner->child, OUTPUT_LIMIT, &why);

	if (rc < 0 && rc != -EAGAIN)
		give_up(runner, rc, &why);
	if (runner->rc < 0 && runner->rc != -EIO) /* Bytes were lost, so the rest is askew. */
		uf_buffer_free(said);
	if (said->length >= sizeof(*receipt)) {
		memcpy(receipt, said->bytes, sizeof(*receipt));
		uf_buffer_drop(said, sizeof(*receipt));
		CLEAN(receipt->reason);
		CLEAN(receipt->message);
		CLEAN(receipt->psid);
		CLEAN(receipt->version);
		CLEAN(receipt->image_version);
		if (receipt->size == sizeof(*receipt))
			return 1;
		give_up(runner, -EPROTO, &(struct uf_error){ "it does not match the plugin" });
	}
	if (!runner->child.ended)
		return -EAGAIN;
	uf_child_stop(&runner->child);
	if (runner->rc < 0)
		*err = runner->failure;
	return runner->rc;
}

void uf_runner_dismiss(const struct uf_runner *runner)
{
	if (runner->child.pid && !runner->child.ended)
		kill(runner->child.pid, SIGTERM);
}

void uf_runner_abandon(struct uf_runner *runner)
{
	/* So its pipes are closed, which it heeds, and it is not killed. */
	runner->child.ended = true;
	uf_child_stop(&runner->child);
}
