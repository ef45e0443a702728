/* Which ports each DeviceGroup means. */
#include <fnmatch.h>
#include <string.h>

#include "common/schedule/hostlist.h"
#include "common/telemetry/books.h"

/* Names that one group may make us try. Entries past that count as not found. */
enum { EFFORT_LIMIT = 1 << 18 };

struct search {
	const struct uf_directory *directory;
	struct uf_arena *arena, scratch;
	struct uf_group_account *group;
	long effort;
};

static int compare_labelled(const void *a, const void *b)
{
	const struct uf_labelled *x = a, *y = b;

	return x->kind != y->kind ? UF_ORDER(x->kind, y->kind)
				  : uf_text_compare(x->object, y->object);
}

static int compare_groups(const void *a, const void *b)
{
	const struct uf_group_account *x = a, *y = b;

	return uf_text_compare(x->name, y->name);
}

void uf_ledger_set_groups(struct uf_ledger *ledger, struct uf_group_input *input)
{
	uf_arena_free(&ledger->group_input.arena);
	ledger->group_input = *input;
	*input = (struct uf_group_input){ 0 };
	UF_SORT(ledger->group_input.groups, uf_meta_compare);
	UF_SORT(ledger->group_input.labelled, compare_labelled);
	ledger->groups_outdated = true;
}

static bool is_glob(const char *pattern)
{
	return strpbrk(pattern, "*?");
}

static bool matches(struct search *search, const char *glob, const char *name)
{
	return search->effort-- > 0 && name && fnmatch(glob, name, FNM_NOESCAPE) == 0;
}

/* Text that is no host list stands for itself, so a name may have spaces and commas. */
static struct uf_strings expand(struct search *search, const char *text)
{
	struct uf_strings names = { 0 };
	struct uf_error err;

	if (search->effort <= 0 || !text)
		return names;
	if (!strchr(text, '[') || uf_hostlist_expand(&search->scratch, text, &names, &err) < 0) {
		search->effort -= (long)names.n;
		names = (struct uf_strings){ 0 };
		uf_strings_add(&search->scratch, &names, text);
	}
	search->effort -= (long)names.n;
	return names;
}

static void add_port(struct search *search, size_t port)
{
	search->group->members[port / 8] |= 1 << port % 8;
}

/* With NULL, it adds all its ports. Returns whether there was any. */
static bool add_ports(struct search *search, const struct uf_device *device, const char *pattern)
{
	const struct uf_link_end *ports = search->directory->ports.items;
	bool found = false;

	if (pattern && !is_glob(pattern)) {
		const struct uf_link_end *port =
			search->effort-- > 0 ? uf_directory_port(search->directory, device, pattern)
					     : NULL;

		if (port)
			add_port(search, port - ports);
		return port;
	}
	for (size_t i = device->first_port; i < device->first_port + device->n_ports; i++) {
		if (!pattern || matches(search, pattern, ports[i].name)) {
			add_port(search, i);
			found = true;
		}
	}
	return found;
}

static bool add_devices(struct search *search, const char *pattern, const char *port)
{
	const struct uf_device *named = uf_directory_device(search->directory, pattern);
	bool found = false;

	if (named || !is_glob(pattern))
		return named && add_ports(search, named, port);
	UF_EACH (device, search->directory->devices) {
		if (search->effort <= 0)
			break;
		if (matches(search, pattern, device->name))
			found |= add_ports(search, device, port);
	}
	return found;
}

static void miss(struct search *search, const char *device, const char *port)
{
	struct uf_group_account *group = search->group;

	if (group->n_not_found++ < UF_NOT_FOUND_LIMIT)
		uf_strings_add(search->arena, &group->not_found,
			       uf_sprintf(search->arena, "%s%s%s", uf_or(device, ""),
					  port ? ":" : "", uf_or(port, "")));
}

static void add_device_entry(struct search *search, const char *entry)
{
	struct uf_strings names = expand(search, entry);

	if (!names.n)
		miss(search, entry, NULL);
	UF_EACH (name, names)
		if (!add_devices(search, *name, NULL))
			miss(search, *name, NULL);
}

/* IDs and the names of NICs have colons too. The first that follows a known device divides. */
static const char *find_divide(struct search *search, const char *entry)
{
	for (const char *colon = strchr(entry, ':'); colon; colon = strchr(colon + 1, ':'))
		if (uf_directory_device(search->directory,
					uf_strndup(&search->scratch, entry, colon - entry)))
			return colon;
	return strchr(entry, ':');
}

static void add_port_entry(struct search *search, const char *entry)
{
	const char *colon = find_divide(search, uf_or(entry, ""));
	struct uf_strings devices = { 0 }, ports = { 0 };

	if (colon) {
		devices = expand(search, uf_strndup(&search->scratch, entry, colon - entry));
		ports = expand(search, colon + 1);
	}
	if (!devices.n || !ports.n || devices.n * ports.n > (size_t)MAX(search->effort, 0)) {
		miss(search, entry, NULL);
		return;
	}
	search->effort -= (long)(devices.n * ports.n);
	UF_EACH (device, devices)
		UF_EACH (port, ports)
			if (!add_devices(search, *device, *port))
				miss(search, *device, *port);
}

static bool selects(const struct uf_device_selector *selector, const struct uf_device *device,
		    struct uf_labelled_list labelled)
{
	if ((selector->kind && selector->kind != device->kind) ||
	    (selector->tier && selector->tier != device->tier))
		return false;
	if (!selector->labels.n)
		return true;

	const struct uf_labelled key = { .kind = device->kind, .object = device->object };
	const struct uf_labelled *found = UF_SEARCH(labelled, &key, compare_labelled);

	UF_EACH (wanted, selector->labels) {
		const char *value = found ? uf_pairs_get(found->labels, wanted->key) : NULL;

		if (!value || !uf_same(value, wanted->value))
			return false;
	}
	return true;
}

static void add_selected(struct search *search, const struct uf_device_selector *selector,
			 struct uf_labelled_list labelled)
{
	bool found = false;

	if (!selector->kind && !selector->tier && !selector->labels.n)
		return;
	UF_EACH (device, search->directory->devices)
		if (selects(selector, device, labelled))
			found |= add_ports(search, device, NULL);
	if (!found)
		miss(search, "(selector)", NULL);
}

static void count_members(const struct uf_directory *directory, struct uf_group_account *group)
{
	uint32_t last_device = UF_NO_DEVICE;

	for (size_t i = 0; i < directory->ports.n; i++) {
		if (!uf_group_has(group, i))
			continue;
		group->n_ports++;
		group->n_devices += directory->ports.items[i].device != last_device;
		last_device = directory->ports.items[i].device;
	}
}

static void resolve(const struct uf_ledger *ledger, const struct uf_device_group *given,
		    struct uf_arena *arena, struct uf_group_account *group)
{
	struct search search = { &ledger->directory, arena, .group = group,
				 .effort = EFFORT_LIMIT };

	group->name = uf_text_clean(arena, given->meta.name);
	group->members = UF_NEW(arena, uint8_t, ledger->directory.ports.n / 8 + 1);
	if (!group->members)
		return;

	const struct uf_group_account *before = UF_SEARCH(ledger->groups, group, compare_groups);

	if (before)
		memcpy(group->sums, before->sums, sizeof(group->sums));
	add_selected(&search, &given->spec.selector, ledger->group_input.labelled);
	UF_EACH (entry, given->spec.devices)
		add_device_entry(&search, *entry);
	UF_EACH (entry, given->spec.ports)
		add_port_entry(&search, *entry);
	count_members(&ledger->directory, group);
	arena->failed |= search.scratch.failed;
	uf_arena_free(&search.scratch);
}

int uf_groups_resolve(struct uf_ledger *ledger)
{
	struct uf_group_accounts groups = { 0 };
	struct uf_arena arena = { 0 };

	if (!ledger->groups_outdated)
		return 0;
	UF_EACH (given, ledger->group_input.groups) {
		struct uf_group_account *group =
			groups.n < UF_GROUP_LIMIT ? UF_PUSH(&arena, &groups) : NULL;

		if (group)
			resolve(ledger, given, &arena, group);
	}
	if (arena.failed) {
		uf_arena_free(&arena);
		return -ENOMEM;
	}
	uf_arena_free(&ledger->group_arena);
	ledger->group_arena = arena;
	ledger->groups = groups;
	ledger->groups_outdated = false;
	ledger->edition++;
	return 0;
}
