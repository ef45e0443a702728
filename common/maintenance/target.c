#include "common/maintenance/target.h"

#include "common/base/text.h"

const char *uf_target_words(struct uf_arena *arena, const struct uf_maintenance_spec *spec)
{
	const struct uf_end end = { spec->link.device, .port = spec->link.port };
	const struct uf_pair targets[] = {
		{ "link", end.device ? uf_end_text(arena, &end) : NULL },
		{ "switch", spec->switch_name },
		{ "host", spec->host },
		{ "domain", spec->domain },
		{ "device group", spec->device_group },
	};

	for (size_t i = 0; i < UF_COUNT(targets); i++)
		if (targets[i].value)
			return uf_sprintf(arena, "%s %s", targets[i].key, targets[i].value) ?: "";
	return "nothing";
}

bool uf_same_target(const struct uf_maintenance_spec *a, const struct uf_maintenance_spec *b)
{
	return uf_same(a->link.device, b->link.device) && uf_same(a->link.port, b->link.port) &&
	       uf_same(a->switch_name, b->switch_name) && uf_same(a->host, b->host) &&
	       uf_same(a->domain, b->domain) && uf_same(a->device_group, b->device_group);
}

/* Several are one switch if it is known only by hearsay, and sends a chassis ID for each port. */
static int find_switches(const struct uf_choice *choice, const char *name,
			 struct uf_cabled_switches *found)
{
	bool hearsay = true;

	UF_EACH (device, choice->grounds->cabling.switches) {
		if (!uf_cabled_switch_is(*device, name))
			continue;
		UF_APPEND(choice->arena, found, *device);
		hearsay &= !(*device)->endpoint && uf_same((*device)->fabric, UF_ETHERNET);
	}
	if (found->n > 1 && !hearsay)
		return uf_fail(choice->err, -ENOTUNIQ,
			       "%s fits %zu switches: give an ID, such as %s", name, found->n,
			       found->items[0]->id);
	return 0;
}

static int choose_switch(struct uf_choice *choice, const char *name)
{
	struct uf_cabled_switches found = { 0 };
	int rc = find_switches(choice, name, &found);

	UF_EACH (device, found)
		uf_mark_switch(choice->grounds, choice->marks, (*device)->index);
	return rc ?: found.n ? 0 : uf_fail(choice->err, -ENOENT, "there is no switch %s", name);
}

static int choose_host(struct uf_choice *choice, const char *name)
{
	const struct uf_host *host = uf_grounds_host(choice->arena, choice->grounds, name);

	if (!host)
		return uf_fail(choice->err, -ENOENT, "there is no host %s", name);
	choice->hosts[host - choice->grounds->hosts.items] = true;
	return 0;
}

/* A NIC that is down remembers a port, which may serve another by now. */
static bool was_displaced(const struct uf_grounds *grounds, const struct uf_cable *cable)
{
	if (cable->state != UF_UP)
		UF_EACH (index, grounds->cables_of[cable->a.at->index]) {
			const struct uf_cable *other = grounds->cabling.cables.items[*index];

			if (other->state == UF_UP &&
			    uf_cable_ends_at(other, cable->a.at, cable->a.port))
				return true;
		}
	return false;
}

static int choose_link(struct uf_choice *choice, struct uf_link_spec link)
{
	const struct uf_grounds *grounds = choice->grounds;
	const struct uf_host *host = uf_grounds_host(choice->arena, grounds, link.device);
	struct uf_cabled_switches switches = { 0 };
	size_t on_switch = 0, on_host = 0;
	int rc = find_switches(choice, link.device, &switches);

	for (size_t i = 0; !rc && i < grounds->cabling.cables.n; i++) {
		const struct uf_cable *cable = grounds->cabling.cables.items[i];
		bool by_switch = false;
		bool by_host = host && uf_cable_has_adapter(cable) &&
			       uf_same(cable->b.device, host->meta.name) &&
			       uf_same(cable->b.port, link.port);

		UF_EACH (device, switches)
			by_switch |= uf_cable_ends_at(cable, *device, link.port);
		if ((!by_switch && !by_host) || was_displaced(grounds, cable))
			continue;
		choice->marks.cables[i] = true;
		on_switch += by_switch;
		on_host += by_host;
	}
	if (rc || (!on_switch != !on_host && on_host < 2))
		return rc;
	if (on_host)
		return uf_fail(choice->err, -ENOTUNIQ,
			       "%s %s fits several cables: give a switch's ID and its port",
			       link.device, link.port);
	if (!host && !switches.n)
		return uf_fail(choice->err, -ENOENT, "there is no switch or host %s", link.device);
	return uf_fail(
		choice->err, -ENOENT, "no cable is known at %s",
		uf_end_text(choice->arena, &(struct uf_end){ link.device, .port = link.port }));
}

static const struct uf_host *host_at(const struct uf_choice *choice, const struct uf_cable *cable)
{
	return uf_cable_has_adapter(cable)
		       ? uf_grounds_host(choice->arena, choice->grounds, cable->b.device)
		       : NULL;
}

static bool leads_to_chosen_host(const struct uf_choice *choice, const struct uf_cable *cable)
{
	const struct uf_host *host = host_at(choice, cable);

	return host && choice->hosts[host - choice->grounds->hosts.items];
}

/* Whether all that lies below the switch is chosen, and something does. */
static bool serves_only_chosen(const struct uf_choice *choice,
			       const struct uf_cabled_switch *device)
{
	bool serves = false;

	UF_EACH (index, choice->grounds->cables_of[device->index]) {
		const struct uf_cable *cable = choice->grounds->cabling.cables.items[*index];
		const struct uf_cabled_switch *far =
			cable->a.at == device ? cable->b.at : cable->a.at;

		if (far ? far->tier >= device->tier : !uf_cable_has_adapter(cable))
			continue;
		if (far ? !choice->marks.switches[far->index]
			: !leads_to_chosen_host(choice, cable))
			return false;
		serves = true;
	}
	return serves;
}

static int choose_domain(struct uf_choice *choice, const char *name)
{
	const struct uf_grounds *grounds = choice->grounds;
	size_t top = 0;

	for (size_t i = 0; i < grounds->hosts.n; i++) {
		const struct uf_strings *tiers = &grounds->hosts.items[i].verdict.tiers;

		for (size_t tier = 1; !choice->hosts[i] && tier <= tiers->n; tier++)
			if ((choice->hosts[i] = uf_same(tiers->items[tier - 1], name)))
				top = MAX(top, tier);
	}
	for (size_t tier = 1; tier <= top; tier++)
		UF_EACH (device, grounds->cabling.switches)
			if ((*device)->tier == (int64_t)tier && serves_only_chosen(choice, *device))
				uf_mark_switch(grounds, choice->marks, (*device)->index);
	return top ? 0 : uf_fail(choice->err, -ENOENT, "there is no group or domain %s", name);
}

static int choose_device_group(struct uf_choice *choice, const char *name)
{
	UF_EACH (group, choice->grounds->groups)
		if (uf_same(group->meta.name, name))
			return uf_choose_members(choice, group);
	return uf_fail(choice->err, -ENOENT, "there is no DeviceGroup %s", name);
}

static int choose(struct uf_choice *choice, const struct uf_maintenance_spec *spec)
{
	if (spec->link.device && spec->link.port)
		return choose_link(choice, spec->link);
	if (spec->switch_name)
		return choose_switch(choice, spec->switch_name);
	if (spec->host)
		return choose_host(choice, spec->host);
	if (spec->domain)
		return choose_domain(choice, spec->domain);
	if (spec->device_group)
		return choose_device_group(choice, spec->device_group);
	return uf_fail(choice->err, -ENOENT, "it names no target that this version knows");
}

static struct uf_piece link_piece(const struct uf_choice *choice, const struct uf_cable *cable)
{
	const struct uf_cable_end *a = &cable->a, *b = &cable->b;
	const struct uf_host *host = host_at(choice, cable);

	return (struct uf_piece){ cable->fabric,
				  { a->device, a->id, a->port },
				  { b->device, host ? NULL : b->id, b->port } };
}

static struct uf_scope list_chosen(const struct uf_choice *choice)
{
	const struct uf_grounds *grounds = choice->grounds;
	const bool *switches = choice->marks.switches;
	struct uf_scope scope = { 0 };

	for (size_t i = 0; i < grounds->hosts.n; i++)
		if (choice->hosts[i])
			uf_strings_add(choice->arena, &scope.hosts,
				       grounds->hosts.items[i].meta.name);
	UF_EACH (device, grounds->cabling.switches)
		if (switches[(*device)->index])
			UF_APPEND(choice->arena, &scope.switches,
				  { (*device)->fabric,
				    .at = { (*device)->name, .id = (*device)->id } });
	for (size_t i = 0; i < grounds->cabling.cables.n; i++) {
		const struct uf_cable *cable = grounds->cabling.cables.items[i];

		if (switches[cable->a.at->index] || (cable->b.at && switches[cable->b.at->index]))
			continue;
		if (choice->marks.cables[i] ||
		    (scope.hosts.n && leads_to_chosen_host(choice, cable) &&
		     !was_displaced(grounds, cable)))
			UF_APPEND(choice->arena, &scope.links, link_piece(choice, cable));
	}
	return scope;
}

int uf_target_resolve(struct uf_arena *arena, const struct uf_grounds *grounds,
		      const struct uf_maintenance_spec *spec, struct uf_scope *scope,
		      struct uf_error *err)
{
	struct uf_choice choice = { arena, grounds, uf_marks_new(arena, grounds),
				    UF_NEW(arena, bool, grounds->hosts.n), err };
	int rc = arena->failed ? -ENOMEM : choose(&choice, spec);

	*scope = rc < 0 ? (struct uf_scope){ 0 } : list_chosen(&choice);
	if (arena->failed)
		return uf_no_memory(err);
	if (scope->switches.n + scope->links.n > UF_SCOPE_LIMIT)
		return uf_fail(
			err, -E2BIG,
			"it has %zu switches and links, and one maintenance takes at most %d",
			scope->switches.n + scope->links.n, UF_SCOPE_LIMIT);
	return rc;
}
