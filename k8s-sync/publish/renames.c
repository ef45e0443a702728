#include "k8s-sync/publish/renames.h"

#include "common/actions/renames.h"
#include "common/base/text.h"

int uf_renames_collect(const struct uf_cache *actions, const char *fabric, struct uf_map *renames)
{
	UF_MAP_EACH (each, &actions->objects) {
		const struct uf_action *action = each->value;

		if (uf_same(action->spec.fabric, fabric) && uf_renames_add(renames, action) < 0)
			return -ENOMEM;
	}
	return 0;
}

bool uf_renames_differ(const struct uf_cache *actions, const struct uf_view *view)
{
	struct uf_map renames = { 0 };
	bool differ = uf_renames_collect(actions, view->fabric.meta.name, &renames) < 0;

	UF_EACH (each, view->switches)
		differ |= !uf_same(uf_renames_find(&renames, each->status.switch_id),
				   each->status.assigned_name);
	uf_map_clear(&renames, NULL);
	return differ;
}
