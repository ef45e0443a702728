#include "contrib/cli/cluster/farewell.h"

#include "common/base/log.h"
#include "common/base/text.h"
#include "contrib/cli/cluster/echo.h"
#include "contrib/cli/output/outcome.h"
#include "contrib/cli/words.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/codec.h"

enum { MOST_CONFLICTS = 10 };

union owner {
	struct uf_meta meta;
	struct uf_fabric fabric;
	struct uf_host host;
};

static const char *fabric_echo(const void *fabric)
{
	return ((const struct uf_fabric *)fabric)->status.forgotten;
}

static const char *hook_echo(const void *host)
{
	const struct uf_source *hook =
		uf_source_find(&((const struct uf_host *)host)->facts, UF_ETHERNET);

	return hook ? hook->forgotten : NULL;
}

static uf_echo *echo_of(const struct uf_farewell *farewell)
{
	return farewell->kind == &uf_fabric_kind ? fabric_echo : hook_echo;
}

static struct uf_strings unite(struct uf_arena *arena, struct uf_strings a, struct uf_strings b)
{
	UF_EACH (item, b)
		uf_strings_add(arena, &a, *item);
	uf_strings_make_set(&a);
	return a;
}

/* A request that has not been carried out yet is kept, as part of the new one. */
static int try_request(struct uf_cli *cli, const struct uf_farewell *farewell, bool *conflict)
{
	union owner owner;
	int status = uf_cluster_get(cli, farewell->kind, farewell->name, &owner);

	*conflict = false;
	if (status)
		return status;
	if (!owner.meta.name)
		return uf_cli_fail(cli, UF_EXIT_UNREACHABLE, "the %s %s has been deleted",
				   farewell->kind->name, farewell->name);

	struct uf_forget forget = farewell->kind == &uf_fabric_kind ? owner.fabric.spec.forget
								    : owner.host.spec.forget;

	if (!forget.request || uf_same(forget.request, echo_of(farewell)(&owner)))
		forget = (struct uf_forget){ 0 };
	forget.request = farewell->forget.request;
	forget.devices = unite(&cli->arena, forget.devices, farewell->forget.devices);
	forget.hosts = unite(&cli->arena, forget.hosts, farewell->forget.hosts);
	if (cli->arena.failed)
		return uf_cli_no_memory(cli);

	cJSON *spec = uf_encode(&uf_fabric_spec_schema,
				&(struct uf_fabric_spec){ .forget = forget }, UF_ENCODE_MERGE);

	status = uf_cluster_set_spec(cli, farewell->kind, &owner.meta, "forget",
				     cJSON_DetachItemFromObject(spec, "forget"), conflict);
	cJSON_Delete(spec);
	return status;
}

static int request(struct uf_cli *cli, struct uf_farewell *farewell)
{
	bool conflict = true;
	int status = 0;

	farewell->forget.request = uf_new_token(&cli->arena);
	for (int i = 0; conflict && i < MOST_CONFLICTS; i++) {
		*cli->err.text = '\0';
		status = try_request(cli, farewell, &conflict);
	}
	return status;
}

static int await(struct uf_cli *cli, const struct uf_farewell *farewell, int64_t deadline_ms,
		 bool *answered)
{
	bool fabric = farewell->kind == &uf_fabric_kind;
	const char *what = uf_some_of(&cli->arena, farewell->labels);
	union owner owner = { .meta.name = farewell->name };
	int status = uf_await_echo(cli, farewell->kind, &owner, echo_of(farewell),
				   farewell->forget.request, deadline_ms, answered);

	if (status)
		return status;
	if (*answered)
		uf_outcome_add(cli, fabric ? "fabric" : "host", farewell->name, "forgot %s", what);
	else if (fabric && uf_condition_holds(owner.fabric.status.conditions, UF_HELD))
		uf_log(UF_LOG_ERROR, "fabric %s is held. Once that ends it will forget %s",
		       farewell->name, what);
	else
		uf_log(UF_LOG_ERROR, "no %s %s answered. The next that runs will forget %s",
		       fabric ? "publisher of fabric" : "hook on host", farewell->name, what);
	return 0;
}

int uf_farewells_send(struct uf_cli *cli, struct uf_farewells farewells)
{
	bool all_answered = true;
	int status = 0;

	UF_EACH (farewell, farewells)
		status = status ?: request(cli, farewell);

	int64_t deadline_ms = uf_monotonic_ms() + UF_ANSWER_MS;

	UF_EACH (farewell, farewells) {
		bool answered = false;

		status = status ?: await(cli, farewell, deadline_ms, &answered);
		all_answered &= answered;
	}
	return status ?: all_answered ? 0 : UF_EXIT_UNREACHABLE;
}
