#include "common/actions/renames.h"

#include <string.h>

#include "common/actions/status.h"
#include "common/base/text.h"

#define LETTERS_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

int uf_rename_check(const char *name, struct uf_error *err)
{
	if (strlen(name) >= UF_NAME_SIZE)
		return uf_fail(err, -ERANGE, "a switch's name has at most %d characters, not %zu",
			       UF_NAME_SIZE - 1, strlen(name));
	if (!strspn(name, LETTERS_AND_DIGITS) || name[strspn(name, LETTERS_AND_DIGITS "._-")])
		return uf_fail(err, -EINVAL,
			       "'%s' cannot name a switch: start with a letter or digit, and go on "
			       "with those, '.', '_' and '-'",
			       name);
	return 0;
}

int uf_renames_add(struct uf_map *standing, const struct uf_action *action)
{
	const struct uf_action *rival = uf_map_get(standing, action->spec.device);

	if (action->spec.type != UF_RENAME || !action->spec.device || !action->spec.name ||
	    (rival && uf_meta_compare_ages(rival, action) > 0))
		return 0;
	return uf_map_put(standing, action->spec.device, (void *)action);
}

const char *uf_renames_find(const struct uf_map *standing, const char *id)
{
	const struct uf_action *action = uf_map_get(standing, id);

	return action ? action->spec.name : NULL;
}
