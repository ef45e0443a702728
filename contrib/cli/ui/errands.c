#include "contrib/cli/ui/errands.h"

#include <string.h>

#include "common/base/text.h"
#include "contrib/cli/ui/wishes.h"
#include "contrib/cli/words.h"
#include "k8s-sync/clock.h"

/* The report has its style within it, and no script. It gets an origin of its own. */
#define REPORT_POLICY                                                                      \
	"sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri " \
	"'none'; form-action 'none'; frame-ancestors 'self'"

/* Parameters with no flag are arguments, in this order. */
struct parameter {
	const char *key, *flag;
	bool required, repeats, is_switch, is_file;
};

struct query {
	const char *route, *command;
	const char *format; /* For -o, or NULL. */
	/* Unless the output is a JSON document: its type, and the name to save it as. */
	const char *type, *stem, *ending;
	struct parameter parameters[6];
};

#define CATALOG                      \
	{ "name", .repeats = true }, \
	{                            \
		"fabric", "--fabric" \
	}
#define PLAN                                      \
	{                                         \
		"plan", "--plan", .is_file = true \
	}

static const struct query queries[] = {
	{ "devices", "devices", "json", .parameters = { CATALOG } },
	{ "ports", "ports", "json", .parameters = { CATALOG } },
	{ "cables", "cables", "json", .parameters = { CATALOG } },
	{ "vports", "vports", "json", .parameters = { CATALOG } },
	{ "pkeys", "pkeys", "json",
	  .parameters = { CATALOG, { "members", "--members", .is_switch = true } } },
	{ "members", "device-group", "json", .parameters = { { "group", .required = true } } },
	{ "check", "check", "json",
	  .parameters = { PLAN,
			  { "only", "--only" },
			  { "fabric", "--fabric" },
			  { "device", "--device", .repeats = true } } },
	{ "path", "path", "json",
	  .parameters = { { "from", .required = true },
			  { "to", .required = true },
			  { "fabric", "--fabric" } } },
	{ "diff", "diff", "json",
	  .parameters = { { "from", .required = true, .is_file = true },
			  { "to", .is_file = true } } },
	{ "report", "report", .type = "text/html; charset=utf-8",
	  .parameters = { PLAN, { "since", "--baseline", .is_file = true } } },
	{ "snapshot", "snapshot", .type = UF_WEB_JSON, .stem = "snapshot", .ending = ".json" },
	{ "plan", "links", "csv", "text/csv; charset=utf-8", .stem = "plan", .ending = ".csv" },
};

/* Results */

static void send_failure(struct uf_exchange *exchange, const struct uf_result *result)
{
	enum uf_web_status status = result->status == UF_EXIT_USAGE	    ? UF_WEB_BAD_REQUEST
				    : result->status == UF_EXIT_FINDINGS    ? UF_WEB_CONFLICT
				    : result->status == UF_EXIT_UNREACHABLE ? UF_WEB_BAD_GATEWAY
									    : UF_WEB_SERVER_ERROR;

	uf_exchange_send_error(
		exchange, status, "%s",
		result->error
			?: uf_or(uf_strings_join(&exchange->arena, result->warnings, "; "),
				 "the command gave no result"));
}

static void send_document(struct uf_exchange *exchange, const struct uf_result *result,
			  struct uf_sheet *sheet)
{
	uf_sheet_put_texts(sheet, "problems", result->warnings);
	uf_sheet_put_texts(sheet, "notes", result->notes);
	uf_exchange_send_sheet(exchange, sheet);
}

static const char *dated_name(struct uf_arena *arena, const char *stem, const char *ending)
{
	return uf_sprintf(arena, "%s-%s%s", stem, uf_stamp(arena, uf_wall_ms()), ending);
}

/* Findings give status 1, and a report on a cluster that is away says so itself. */
static void on_query_end(struct uf_exchange *exchange, struct uf_result *result,
			 const void *context)
{
	const struct query *query = context;
	struct uf_buffer output = *result->output;
	struct uf_sheet sheet = { 0 };

	if (!query->type && result->status <= UF_EXIT_FINDINGS &&
	    uf_sheet_resume(&sheet, result->output)) {
		uf_problems_add(&exchange->arena, &result->warnings, result->error);
		send_document(exchange, result, &sheet);
	} else if (query->type && output.length && (!result->status || !query->stem)) {
		*result->output = (struct uf_buffer){ 0 };
		if (query->stem)
			exchange->reply.file_name =
				dated_name(&exchange->arena, query->stem, query->ending);
		uf_exchange_send(exchange, query->type, output);
	} else {
		send_failure(exchange, result);
	}
}

static void on_snapshot_end(struct uf_exchange *exchange, struct uf_result *result,
			    const void *name)
{
	struct uf_sheet sheet = { 0 };

	if (result->status) {
		send_failure(exchange, result);
		return;
	}
	uf_sheet_put_text(&sheet, "name", name);
	send_document(exchange, result, &sheet);
}

static void on_action_end(struct uf_exchange *exchange, struct uf_result *result, const void *line)
{
	struct uf_sheet sheet = { 0 };

	if (result->status > UF_EXIT_FINDINGS) {
		send_failure(exchange, result);
		return;
	}
	uf_sheet_resume(&sheet, result->output);
	uf_sheet_put(&sheet, "ok", cJSON_CreateBool(!result->status));
	if (result->status)
		uf_sheet_put_text(&sheet, "error", result->error ?: "it was refused");
	uf_sheet_put_text(&sheet, "command", line);
	send_document(exchange, result, &sheet);
}

/* Orders */

static bool add_value(const struct uf_shelf *shelf, const struct parameter *parameter,
		      const char *value, struct uf_invocation *call, struct uf_exchange *exchange)
{
	if (parameter->is_file && !uf_shelf_find(shelf, value, &value, exchange))
		return false;
	if (parameter->is_switch)
		uf_strings_add(call->arena, &call->flags,
			       uf_same(value, "false") ? NULL : parameter->flag);
	else if (parameter->flag)
		uf_invocation_add_flag(call, parameter->flag, value);
	else
		uf_strings_add(call->arena, &call->arguments, value);
	return true;
}

static bool add_parameter(const struct uf_shelf *shelf, const struct parameter *parameter,
			  struct uf_invocation *call, struct uf_exchange *exchange)
{
	size_t count = 0;

	UF_EACH (pair, exchange->request.query) {
		if (!uf_same(pair->key, parameter->key) || !*pair->value)
			continue;
		if (count++ && !parameter->repeats)
			return uf_exchange_refuse(exchange, UF_WEB_BAD_REQUEST, "%s: given twice",
						  parameter->key);
		if (!add_value(shelf, parameter, pair->value, call, exchange))
			return false;
	}
	if (!count && uf_same(parameter->key, "plan"))
		uf_invocation_add_flag(call, parameter->flag, shelf->plan);
	return count || !parameter->required ||
	       uf_exchange_refuse(exchange, UF_WEB_BAD_REQUEST, "%s: missing", parameter->key);
}

static void ask_for_format(struct uf_invocation *call, const char *format)
{
	if (format)
		uf_strings_add(call->arena, &call->own_flags,
			       uf_sprintf(call->arena, "--output=%s", format));
}

void uf_errand_query(struct uf_runner *runner, const struct uf_shelf *shelf, const char *route,
		     struct uf_exchange *exchange)
{
	const struct query *query = queries;

	while (!uf_same(query->route, route))
		if (++query == queries + UF_COUNT(queries)) {
			uf_exchange_send_error(exchange, UF_WEB_NOT_FOUND,
					       "there is no such route");
			return;
		}

	struct uf_order order = { .call = { &exchange->arena, .command = query->command },
				  .on_end = on_query_end,
				  .context = query };

	/* Also for a failure, or the report's frame would stay empty and not say why. */
	if (query->type && !query->stem)
		exchange->reply.policy = REPORT_POLICY;
	for (const struct parameter *each = query->parameters; each->key; each++)
		if (!add_parameter(shelf, each, &order.call, exchange))
			return;
	order.call.has_own_files = uf_same(route, "diff") && order.call.arguments.n == 2;
	ask_for_format(&order.call, query->format);
	if (uf_runner_prepare(runner, &order.call, exchange))
		uf_runner_submit(runner, &order, exchange);
}

static bool name_snapshot(const cJSON *json, const char **name, struct uf_exchange *exchange)
{
	const cJSON *member = cJSON_GetObjectItemCaseSensitive(json, "name");
	const char *given = cJSON_GetStringValue(member);

	if (member && !given && !cJSON_IsNull(member))
		return uf_exchange_refuse(exchange, UF_WEB_BAD_REQUEST, "name: expected a string");
	*name = uf_or(given, NULL)
			? uf_sprintf(&exchange->arena, "%s%s", given,
				     uf_same(strrchr(given, '.'), ".json") ? "" : ".json")
			: dated_name(&exchange->arena, "snapshot", ".json");
	return *name || uf_exchange_refuse(exchange, UF_WEB_SERVER_ERROR, "out of memory");
}

void uf_errand_take_snapshot(struct uf_runner *runner, const struct uf_shelf *shelf,
			     struct uf_exchange *exchange)
{
	cJSON *json = uf_exchange_read_json(exchange);
	const char *name = NULL, *path = NULL;
	bool placed = json && name_snapshot(json, &name, exchange) &&
		      uf_shelf_make_room(shelf, name, false, &path, exchange);
	struct uf_order order = { .call = { &exchange->arena, .command = "snapshot" },
				  .writes = true,
				  .on_end = on_snapshot_end,
				  .context = name };

	cJSON_Delete(json);
	uf_invocation_add_flag(&order.call, "--file", path);
	if (placed && uf_runner_prepare(runner, &order.call, exchange))
		uf_runner_submit(runner, &order, exchange);
}

void uf_errand_act(struct uf_runner *runner, const char *action, struct uf_exchange *exchange)
{
	struct uf_order order = { .call = { .arena = &exchange->arena }, .on_end = on_action_end };
	cJSON *json = uf_exchange_read_json(exchange);
	struct uf_error err;
	bool dry_run;

	if (!json)
		return;

	int rc = uf_wish_read(action, json, &order.call, &dry_run, &err);

	cJSON_Delete(json);
	if (rc < 0) {
		uf_exchange_send_error(exchange,
				       rc == -ENOENT ? UF_WEB_NOT_FOUND : UF_WEB_BAD_REQUEST, "%s",
				       err.text);
	} else if (!dry_run && uf_cli_flag(runner->cli, UF_FLAG_FROM)) {
		uf_exchange_send_error(
			exchange, UF_WEB_FORBIDDEN,
			"a saved file cannot be changed: start 'unifabric ui' without "
			"--from");
	} else if (uf_runner_prepare(runner, &order.call, exchange)) {
		ask_for_format(&order.call, "json");
		order.writes = !dry_run;
		order.context = uf_invocation_line(&order.call, runner->cli->program);
		uf_runner_submit(runner, &order, exchange);
	}
}
