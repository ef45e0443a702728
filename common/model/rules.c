#include "common/model/rules.h"

#include "common/base/text.h"

#define NAME(rule, name, ...) [rule] = (name),
static const char *const names[] = { UF_RULES(NAME) };

const char *uf_rule_name(enum uf_alarm_rule rule)
{
	return names[rule];
}

enum uf_alarm_rule uf_rule_named(const char *name)
{
	enum uf_alarm_rule rule = 0;

	while (rule < UF_N_RULES && !uf_same(names[rule], name))
		rule++;
	return rule;
}
