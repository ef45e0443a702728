#include "common/isolation/record.h"
#include "tests/fuzz/fuzz.h"

bool fuzz_drains(struct input *input)
{
	struct uf_closures read = { 0 }, again = { 0 };

	if (uf_record_parse(&read, "drains.json", input->text, &input->err) < 0)
		return false;
	UF_EACH (closure, read.list)
		check_text(closure->name);

	const char *text = uf_record_format(&input->arena, &read);

	require(!text || !uf_record_parse(&again, "again", text, &input->err));
	require(uf_closures_are_alike(&read, &again));
	uf_closures_clear(&read);
	uf_closures_clear(&again);
	return true;
}
