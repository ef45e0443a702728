/* The members of a DeviceGroup in the stored cabling. An entry that matches nothing is an error,
 * since whoever mistyped it would take the device to be drained. */
#include <fnmatch.h>
#include <string.h>

#include "common/maintenance/target.h"
#include "common/schedule/hostlist.h"

/* Names that one group may make us try. */
enum { EFFORT_LIMIT = 1 << 22 };

struct search {
	struct uf_choice *choice;
	const struct uf_grounds *grounds;
	long effort;
	struct uf_strings *ports; /* What the present entry names of a device. NULL: all. */
	bool found;
	struct uf_group_members *listing; /* With one, it goes on past what matches nothing. */
};

static bool is_glob(const char *pattern)
{
	return strpbrk(pattern, "*?");
}

static bool fits(struct search *search, const char *pattern, const char *name)
{
	return search->effort-- > 0 && name &&
	       (is_glob(pattern) ? !fnmatch(pattern, name, FNM_NOESCAPE) : uf_same(pattern, name));
}

/* Text that is no host list stands for itself, so a name may have spaces and commas. */
static struct uf_strings expand(struct search *search, const char *text)
{
	struct uf_strings names = { 0 };
	struct uf_error err;

	if (search->effort <= 0 || !text)
		return names;
	if (!strchr(text, '[') ||
	    uf_hostlist_expand(search->choice->arena, text, &names, &err) < 0) {
		search->effort -= 16 * (long)names.n;
		names = (struct uf_strings){ 0 };
		uf_strings_add(search->choice->arena, &names, text);
	}
	search->effort -= 16 * (long)names.n; /* They take memory too. */
	return names;
}

static void try_end(struct search *search, size_t cable, const struct uf_cable_end *end)
{
	struct uf_arena *arena = search->choice->arena;

	UF_EACH (port, *search->ports) {
		if (!fits(search, *port, end->port))
			continue;
		search->found = search->choice->marks.cables[cable] = true;
		if (search->listing)
			uf_strings_add(
				arena, &search->listing->ports,
				uf_sprintf(arena, "%s:%s", uf_or(end->device, ""), end->port));
		return;
	}
}

static void take_switch(struct search *search, const struct uf_cabled_switch *device)
{
	if (!search->ports) {
		uf_mark_switch(search->grounds, search->choice->marks, device->index);
		search->found = true;
		return;
	}
	UF_EACH (index, search->grounds->cables_of[device->index]) {
		const struct uf_cable *cable = search->grounds->cabling.cables.items[*index];

		if (cable->a.at == device)
			try_end(search, *index, &cable->a);
		if (cable->b.at == device)
			try_end(search, *index, &cable->b);
	}
}

static void take_nics(struct search *search, const struct uf_host *host, struct uf_nics nics)
{
	UF_EACH (nic, nics) {
		const struct uf_cabled_switch *leaf =
			uf_cabling_find(&search->grounds->cabling, nic->neighbor.switch_id);

		if (leaf)
			UF_EACH (index, search->grounds->cables_of[leaf->index]) {
				const struct uf_cable_end *end =
					&search->grounds->cabling.cables.items[*index]->b;

				if (!end->at && uf_same(end->device, host->meta.name) &&
				    uf_same(end->port, nic->name))
					try_end(search, *index, end);
			}
	}
}

static void take_host(struct search *search, const struct uf_host *host)
{
	if (search->ports) {
		take_nics(search, host, host->facts.compute);
		take_nics(search, host, host->facts.storage);
	} else {
		search->found = search->choice->hosts[host - search->grounds->hosts.items] = true;
	}
}

static bool take_devices(struct search *search, const char *pattern)
{
	const struct uf_grounds *grounds = search->grounds;
	const struct uf_host *named =
		UF_SEARCH(grounds->hosts, &(struct uf_meta){ .name = pattern }, uf_meta_compare);

	search->found = false;
	if (named) {
		take_host(search, named);
		return search->found;
	}
	UF_EACH (device, grounds->cabling.switches)
		if (is_glob(pattern)
			    ? fits(search, pattern, (*device)->name)
			    : search->effort-- > 0 && uf_cabled_switch_is(*device, pattern))
			take_switch(search, *device);
	if (is_glob(pattern))
		UF_EACH (host, grounds->hosts)
			if (fits(search, pattern, host->meta.name))
				take_host(search, host);
	return search->found;
}

static bool goes_on(const struct search *search, const char *missed)
{
	return search->effort > 0 && (!missed || search->listing);
}

static const char *miss(struct search *search, const char *entry)
{
	if (search->listing && !search->ports)
		uf_strings_add(search->choice->arena, &search->listing->not_found, entry);
	return entry;
}

/* Returns a name that matches nothing, or NULL. */
static const char *take_list(struct search *search, const char *list)
{
	struct uf_strings names = expand(search, list);
	const char *missed = names.n ? NULL : uf_or(list, "");

	UF_EACH (name, names)
		if (goes_on(search, missed) && !take_devices(search, *name))
			missed = miss(search, *name);
	return missed;
}

/* IDs and the names of NICs have colons too, so each is tried as the one that divides. */
static bool take_ports(struct search *search, const char *entry)
{
	bool found = false;

	for (const char *colon = strchr(entry, ':'); colon && !found;
	     colon = strchr(colon + 1, ':')) {
		struct uf_strings ports = expand(search, colon + 1);

		search->ports = &ports;
		found = !take_list(search, uf_strndup(search->choice->arena, entry, colon - entry));
		search->ports = NULL;
	}
	return found;
}

static bool selects(const struct uf_device_selector *selector, enum uf_peer_kind kind, int64_t tier,
		    const struct uf_meta *meta)
{
	if ((selector->kind && selector->kind != kind) ||
	    (selector->tier && selector->tier != tier))
		return false;
	UF_EACH (wanted, selector->labels) {
		const char *value = meta ? uf_pairs_get(meta->labels, wanted->key) : NULL;

		if (!value || !uf_same(value, wanted->value))
			return false;
	}
	return true;
}

static bool take_selected(struct search *search, const struct uf_device_selector *selector)
{
	search->found = false;
	UF_EACH (device, search->grounds->cabling.switches)
		if (selects(selector, UF_PEER_SWITCH, (*device)->tier,
			    (*device)->endpoint ? &(*device)->endpoint->meta : NULL))
			take_switch(search, *device);
	UF_EACH (host, search->grounds->hosts)
		if (selects(selector, UF_PEER_HOST, 0, &host->meta))
			take_host(search, host);
	return search->found;
}

static int take_group(struct uf_choice *choice, const struct uf_device_group *group,
		      struct uf_group_members *listing)
{
	struct search search = { choice, choice->grounds, EFFORT_LIMIT, .listing = listing };
	const struct uf_device_selector *selector = &group->spec.selector;
	bool selective = selector->kind || selector->tier || selector->labels.n;
	const char *missed = NULL;

	if (selective && !take_selected(&search, selector))
		missed = miss(&search, "its selector");
	UF_EACH (entry, group->spec.devices)
		if (goes_on(&search, missed))
			missed = take_list(&search, *entry) ?: missed;
	UF_EACH (entry, group->spec.ports)
		if (goes_on(&search, missed) && !take_ports(&search, *entry))
			missed = miss(&search, *entry);
	if (search.effort <= 0)
		return uf_fail(choice->err, -E2BIG, "the DeviceGroup %s has too many names to try",
			       group->meta.name);
	if (missed)
		return uf_fail(choice->err, -ENOENT, "in the DeviceGroup %s, nothing matches %s",
			       group->meta.name, missed);
	if (!selective && !group->spec.devices.n && !group->spec.ports.n)
		return uf_fail(choice->err, -ENOENT, "the DeviceGroup %s is empty",
			       group->meta.name);
	return 0;
}

int uf_choose_members(struct uf_choice *choice, const struct uf_device_group *group)
{
	return take_group(choice, group, NULL);
}

int uf_group_resolve(struct uf_arena *arena, const struct uf_grounds *grounds,
		     const struct uf_device_group *group, struct uf_group_members *members,
		     struct uf_error *err)
{
	struct uf_choice choice = { arena, grounds, uf_marks_new(arena, grounds),
				    UF_NEW(arena, bool, grounds->hosts.n), err };

	*members = (struct uf_group_members){ 0 };
	if (arena->failed)
		return uf_no_memory(err);
	if (take_group(&choice, group, members) == -E2BIG)
		return -E2BIG;
	UF_EACH (device, grounds->cabling.switches)
		if (choice.marks.switches[(*device)->index])
			uf_strings_add(arena, &members->devices, (*device)->name);
	for (size_t i = 0; i < grounds->hosts.n; i++)
		if (choice.hosts[i])
			uf_strings_add(arena, &members->devices, grounds->hosts.items[i].meta.name);
	uf_strings_make_set(&members->devices);
	uf_strings_make_set(&members->ports);
	return arena->failed ? uf_no_memory(err) : 0;
}
