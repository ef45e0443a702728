#include <bsd/stdlib.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "common/telemetry/answer.h"

static const struct {
	const char *name;
	int (*answer)(struct uf_answer *answer);
} routes[] = {
	{ "traffic", uf_answer_traffic }, { "groups", uf_answer_groups },
	{ "ports", uf_answer_ports },	  { "loads", uf_answer_loads },
	{ "history", uf_answer_history },
};

const char *uf_answer_argument(const struct uf_answer *answer, const char *name)
{
	return uf_or(uf_pairs_get(answer->request->query, name), NULL);
}

int uf_answer_number(struct uf_answer *answer, const char *name, long least, long most,
		     long *number)
{
	const char *text = uf_answer_argument(answer, name), *problem = NULL;

	if (text)
		*number = strtonum(text, least, most, &problem);
	if (problem)
		return uf_fail(&answer->err, -EINVAL, "%s: expected a number from %ld to %ld", name,
			       least, most);
	return 0;
}

static enum uf_tier tier_named(const char *name)
{
	enum uf_tier tier = 0;

	while (tier < UF_N_TIERS && !uf_same(uf_tier_name(tier), name))
		tier++;
	return tier;
}

static const struct uf_group_account *group_named(const struct uf_ledger *ledger, const char *name)
{
	UF_EACH (group, ledger->groups)
		if (uf_same(group->name, name))
			return group;
	return NULL;
}

struct uf_choice uf_answer_choice(const struct uf_answer *answer, const struct uf_ledger *ledger)
{
	const struct uf_directory *directory = &ledger->directory;
	const char *device_name = uf_answer_argument(answer, "device");
	const char *port_name = uf_answer_argument(answer, "port");
	const char *group_name = uf_answer_argument(answer, "group");
	const struct uf_device *device =
		device_name ? uf_directory_device(directory, device_name) : NULL;
	const struct uf_link_end *port =
		device && port_name ? uf_directory_port(directory, device, port_name) : NULL;
	struct uf_choice choice = {
		.end = directory->ports.n,
		.group = group_name ? group_named(ledger, group_name) : NULL,
		.tier = tier_named(uf_answer_argument(answer, "tier")),
	};

	if ((device_name && !device) || (port_name && !port) || (group_name && !choice.group)) {
		choice.end = 0;
	} else if (device) {
		choice.first = port ? port - directory->ports.items : device->first_port;
		choice.end = choice.first + (port ? 1 : device->n_ports);
	}
	return choice;
}

bool uf_is_chosen(const struct uf_choice *choice, const struct uf_ledger *ledger, size_t port)
{
	return (!choice->group || uf_group_has(choice->group, port)) &&
	       (choice->tier == UF_N_TIERS ||
		choice->tier == ledger->directory.ports.items[port].tier);
}

int uf_answer_check_choice(struct uf_answer *answer)
{
	const char *device = uf_answer_argument(answer, "device"),
		   *port = uf_answer_argument(answer, "port");
	const char *group = uf_answer_argument(answer, "group"),
		   *tier = uf_answer_argument(answer, "tier");
	bool has_device = !device, has_port = !port, has_group = !group;

	if (tier && tier_named(tier) == UF_N_TIERS)
		return uf_fail(&answer->err, -EINVAL,
			       "tier: expected server_to_leaf, leaf_to_spine, spine_to_core, "
			       "core_to_spine, spine_to_leaf, leaf_to_server or other");
	if (port && !device)
		return uf_fail(&answer->err, -EINVAL, "port: it needs a device");
	UF_EACH (ledger, answer->ledgers) {
		const struct uf_directory *directory = &(*ledger)->directory;
		const struct uf_device *found =
			device ? uf_directory_device(directory, device) : NULL;

		has_device |= found != NULL;
		has_port |= found && port && uf_directory_port(directory, found, port);
		has_group |= group && group_named(*ledger, group);
	}
	if (!has_device)
		return uf_fail(&answer->err, -ENOENT, "no device here is called %.128s", device);
	if (!has_port)
		return uf_fail(&answer->err, -ENOENT, "%.128s has no cabled port %.128s", device,
			       port);
	if (!has_group)
		return uf_fail(&answer->err, -ENOENT, "no DeviceGroup is called %.128s", group);
	return 0;
}

cJSON *uf_put(struct uf_answer *answer, cJSON *parent, const char *key, cJSON *item)
{
	if (key ? cJSON_AddItemToObjectCS(parent, key, item) : cJSON_AddItemToArray(parent, item))
		return item;
	cJSON_Delete(item);
	answer->arena.failed = true;
	return NULL;
}

void uf_put_text(struct uf_answer *answer, cJSON *parent, const char *key, const char *text)
{
	if (text && *text)
		uf_put(answer, parent, key, cJSON_CreateString(text));
	else if (!key)
		uf_put(answer, parent, key, cJSON_CreateNull());
}

void uf_put_number(struct uf_answer *answer, cJSON *parent, const char *key, double number)
{
	if (isfinite(number))
		uf_put(answer, parent, key, cJSON_CreateNumber(number));
	else
		uf_put_text(answer, parent, key, NULL);
}

void uf_put_figure(struct uf_answer *answer, cJSON *parent, const char *key, double figure)
{
	char text[32];

	snprintf(text, sizeof(text), "%g", figure);
	uf_put_number(answer, parent, key, strtod(text, NULL));
}

void uf_put_total(struct uf_answer *answer, cJSON *parent, const char *key, uint64_t total)
{
	char text[24];

	snprintf(text, sizeof(text), "%" PRIu64, total);
	uf_put_text(answer, parent, key, text);
}

cJSON *uf_item_start(struct uf_answer *answer, const struct uf_ledger *ledger)
{
	cJSON *item = cJSON_CreateObject();

	uf_put_text(answer, item, "fabric", ledger->directory.fabric);
	uf_put_text(answer, item, "source", uf_scope_name(ledger->scope));
	uf_put_text(answer, item, "cluster", ledger->cluster);
	return item;
}

void uf_put_freshness(struct uf_answer *answer, cJSON *item, const struct uf_ledger *ledger)
{
	uf_put_text(answer, item, "problem", ledger->problem);
	if (ledger->read_ms != UF_LONG_AGO)
		uf_put_number(answer, item, "ageSeconds",
			      (double)MAX(answer->request->now_ms - ledger->read_ms, 0) /
				      UF_SECOND);
	uf_put_number(answer, item, "intervalSeconds",
		      (double)ledger->settings.interval_ms / UF_SECOND);
	uf_put(answer, item, "stale", cJSON_CreateBool(!ledger->census.read));
}

/* Leaves out the last 'cut' bytes. */
static void print(struct uf_answer *answer, const char *before, cJSON *json, int cut)
{
	char *text = cJSON_PrintUnformatted(json);

	if (text)
		fprintf(answer->body, "%s%.*s", before, (int)strlen(text) - cut, text);
	else
		answer->arena.failed = true;
	free(text);
	cJSON_Delete(json);
}

void uf_answer_print(struct uf_answer *answer, const char *before, cJSON *json)
{
	print(answer, before, json, 0);
}

static const char *next_item(struct uf_answer *answer)
{
	return answer->n_items++ ? ",\n" : "{\"items\":[";
}

void uf_item_finish(struct uf_answer *answer, cJSON *item)
{
	print(answer, next_item(answer), item, 0);
}

void uf_item_leave_open(struct uf_answer *answer, cJSON *item)
{
	print(answer, next_item(answer), item, 1);
}

static bool admits(const struct uf_answer *answer, const char *name, const char *value)
{
	const char *wanted = uf_answer_argument(answer, name);

	return !wanted || uf_same(wanted, value);
}

static int route(struct uf_answer *answer)
{
	for (size_t i = 0; i < UF_COUNT(routes); i++)
		if (uf_same(routes[i].name, answer->request->route))
			return routes[i].answer(answer);
	return uf_fail(&answer->err, -ENOENT, "there is no such route");
}

unsigned int uf_api_answer(const struct uf_api_request *request, struct uf_ledger *const *ledgers,
			   size_t n_ledgers, FILE *body)
{
	struct uf_answer answer = { .request = request, .body = body, .total = -1 };

	for (size_t i = 0; i < n_ledgers; i++) {
		const struct uf_ledger *ledger = ledgers[i];

		if ((ledger->directory.ports.n || ledger->problem[0]) &&
		    admits(&answer, "fabric", ledger->directory.fabric) &&
		    admits(&answer, "source", uf_scope_name(ledger->scope)) &&
		    admits(&answer, "cluster", ledger->cluster))
			UF_APPEND(&answer.arena, &answer.ledgers, ledgers[i]);
	}

	int rc = route(&answer);

	if (rc < 0) {
		cJSON *json = cJSON_CreateObject();

		uf_put_text(&answer, json, "error", answer.err.text);
		uf_answer_print(&answer, "", json);
	} else {
		fputs(answer.n_items ? "]" : "{\"items\":[]", body);
		if (answer.total >= 0)
			fprintf(body, ",\"total\":%ld", answer.total);
		fputc('}', body);
	}
	fputc('\n', body);

	bool failed = answer.arena.failed || ferror(body);

	uf_arena_free(&answer.arena);
	return failed ? 500 : rc == -ENOENT ? 404 : rc < 0 ? 400 : 200;
}
