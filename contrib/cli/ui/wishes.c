#include "contrib/cli/ui/wishes.h"

#include <string.h>

#include "common/base/text.h"

enum shape { TEXT, TEXTS, SWITCH };

/* Fields with no flag are arguments, in this order. */
struct field {
	const char *key;
	enum shape shape;
	const char *flag;
	bool required;
};

struct action {
	const char *name;
	const char *verbs; /* What the field "verb" may be. */
	const char *usual_verb;
	const char *own_flag;
	const char *consent; /* The flag that carries it out, if here it is only ever planned. */
	struct field fields[6];
};

static const struct action actions[] = {
	/* The page follows the FabricMaintenance, so the child need not wait for it. */
	{ "drain", .own_flag = "--timeout=0",
	  .fields = { { "target", TEXTS, .required = true },
		      { "reason", TEXT, "--reason" },
		      { "for", TEXT, "--for" },
		      { "force", SWITCH, "--force" },
		      { "cordon", SWITCH, "--cordon" } } },
	{ "undrain", .fields = { { "name", TEXT, .required = true } } },
	{ "rename", .fields = { { "switch", TEXT, .required = true },
				{ "name", TEXT },
				{ "reset", SWITCH, "--clear" } } },
	{ "alarms", "ack, unack, silence, unsilence",
	  .fields = { { "names", TEXTS, .required = true },
		      { "comment", TEXT, "--comment" },
		      { "for", TEXT, "--for" } } },
	{ "device-group", "set, delete",
	  .fields = { { "name", TEXT, .required = true },
		      { "devices", TEXTS, "--device" },
		      { "ports", TEXTS, "--port" },
		      { "selector", TEXT, "--selector" } } },
	{ "firmware", "upgrade, reset", "upgrade", .consent = "--yes",
	  .fields = { { "devices", TEXTS },
		      { "groups", TEXTS, "--group" },
		      { "image", TEXT, "--image" } } },
};

static int read_text(const struct field *field, const cJSON *json, struct uf_invocation *call,
		     struct uf_error *err)
{
	const char *text = cJSON_GetStringValue(json);

	if (!text)
		return uf_fail(err, -EINVAL, "expected %s",
			       field->shape == TEXTS ? "a list of strings" : "a string");
	if (strlen(text) > UF_WISH_TEXT_LIMIT)
		return uf_fail(err, -EINVAL, "longer than the limit of %d bytes",
			       UF_WISH_TEXT_LIMIT);

	char *trimmed = uf_strdup(call->arena, text), clean[2 * UF_WISH_TEXT_LIMIT];

	if (!trimmed)
		return 0;
	text = uf_trim(trimmed);
	/* It comes back in a line that is meant to be pasted into a terminal. */
	uf_text_clean_into(clean, sizeof(clean), text, strlen(text));
	if (!uf_same(clean, text))
		return uf_fail(err, -EINVAL, "not printable UTF-8");
	/* Leaving it out would move the next word into its place. */
	if (!*text && field->shape == TEXTS)
		return uf_fail(err, -EINVAL, "an item is empty");
	if (field->flag)
		uf_invocation_add_flag(call, field->flag, text);
	else
		uf_strings_add(call->arena, &call->arguments, uf_or(text, NULL));
	return 0;
}

static int read_switch(const cJSON *json, bool *on, struct uf_error *err)
{
	*on = cJSON_IsTrue(json);
	return !json || cJSON_IsNull(json) || cJSON_IsBool(json)
		       ? 0
		       : uf_fail(err, -EINVAL, "expected true or false");
}

static int read_value(const struct field *field, const cJSON *json, struct uf_invocation *call,
		      struct uf_error *err)
{
	const cJSON *item;
	bool on;
	int rc = 0;

	if (field->shape == TEXT)
		return read_text(field, json, call, err);
	if (field->shape == SWITCH) {
		rc = read_switch(json, &on, err);
		uf_strings_add(call->arena, &call->flags, on ? field->flag : NULL);
		return rc;
	}
	if (!cJSON_IsArray(json))
		return uf_fail(err, -EINVAL, "expected a list of strings");
	if (cJSON_GetArraySize(json) > UF_WISH_LIST_LIMIT)
		return uf_fail(err, -EINVAL, "more than the limit of %d items", UF_WISH_LIST_LIMIT);
	cJSON_ArrayForEach (item, json)
		rc = rc ?: read_text(field, item, call, err);
	return rc;
}

static int read_field(const struct field *field, const cJSON *object, struct uf_invocation *call,
		      struct uf_error *err)
{
	const cJSON *json = cJSON_GetObjectItemCaseSensitive(object, field->key);
	size_t before = call->arguments.n;

	if (json && !cJSON_IsNull(json) && read_value(field, json, call, err) < 0)
		return uf_wrap(err, -EINVAL, "%s", field->key);
	if (field->required && call->arguments.n == before && !call->arena->failed)
		return uf_fail(err, -EINVAL, "%s: missing or empty", field->key);
	return 0;
}

static int read_verb(const struct action *action, const cJSON *object, struct uf_invocation *call,
		     struct uf_error *err)
{
	const cJSON *json = cJSON_GetObjectItemCaseSensitive(object, "verb");
	const char *verb = json ? cJSON_GetStringValue(json) : action->usual_verb;

	if (!action->verbs)
		return 0;
	if (!uf_strings_have(uf_strings_split(call->arena, action->verbs, ","), verb))
		return uf_fail(err, -EINVAL, "verb: expected one of %s", action->verbs);
	uf_strings_add(call->arena, &call->arguments, uf_strdup(call->arena, verb));
	return 0;
}

/* A misspelt dryRun must not make it real. */
static int check_keys(const struct action *action, const cJSON *object, struct uf_error *err)
{
	const cJSON *member;

	cJSON_ArrayForEach (member, object) {
		const char *key = member->string;
		bool known = uf_same(key, "dryRun") || (action->verbs && uf_same(key, "verb"));

		for (const struct field *field = action->fields; field->key; field++)
			known |= uf_same(key, field->key);
		if (!known)
			return uf_fail(err, -EINVAL, "%s has no field '%.80s'", action->name, key);
		if (cJSON_GetObjectItemCaseSensitive(object, key) != member)
			return uf_fail(err, -EINVAL, "%s: given twice", key);
	}
	return 0;
}

int uf_wish_read(const char *name, const cJSON *json, struct uf_invocation *call, bool *dry_run,
		 struct uf_error *err)
{
	const struct action *action = actions;

	while (!uf_same(action->name, name))
		if (++action == actions + UF_COUNT(actions))
			return uf_fail(err, -ENOENT, "there is no action '%.80s'", name);
	if (read_switch(cJSON_GetObjectItemCaseSensitive(json, "dryRun"), dry_run, err) < 0)
		return uf_wrap(err, -EINVAL, "dryRun");

	int rc = check_keys(action, json, err) ?: read_verb(action, json, call, err);

	for (const struct field *field = action->fields; !rc && field->key; field++)
		rc = read_field(field, json, call, err);
	*dry_run |= action->consent != NULL;
	call->command = action->name;
	uf_strings_add(call->arena, &call->own_flags, *dry_run ? "--dry-run" : action->own_flag);
	uf_strings_add(call->arena, &call->shown_flags, action->consent);
	return rc;
}
