/* What the web view makes of the body of an action. */
#include "contrib/cli/ui/wishes.h"
#include "tests/fuzz/fuzz.h"

/* The first line names the action. */
bool fuzz_action(struct input *input)
{
	const char *name = input_line(input);
	cJSON *json = cJSON_Parse(input->text);
	struct uf_invocation call = { .arena = &input->arena };
	bool dry_run;
	bool accepted =
		cJSON_IsObject(json) && !uf_wish_read(name, json, &call, &dry_run, &input->err);

	cJSON_Delete(json);
	if (!accepted)
		return false;
	assert_int_equal(dry_run, uf_strings_have(call.own_flags, "--dry-run"));
	assert_false(uf_strings_have(call.flags, "--yes"));
	UF_EACH (flag, call.flags)
		check_text(*flag);
	UF_EACH (argument, call.arguments)
		check_text(*argument);
	assert_non_null(uf_invocation_line(&call, "unifabric"));
	return true;
}
