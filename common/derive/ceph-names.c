/* Servers vote with the names that Ceph is set to use, and not with those that their devices have:
 * where one setting serves all, the only server that works must not be told to rename. */
#include "common/derive/ceph-names.h"

#include <string.h>

#include "common/base/map.h"
#include "common/base/text.h"

#define PLAIN "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"

/* A hook can publish any list. */
enum { MOST_DEVICES = 16, LONGEST_NAME = 63, LONGEST_MESSAGE = 2048 };

/* The servers of one cluster that are set to use the same names. */
struct party {
	struct uf_strings names;
	const char *key;
	size_t servers, equipped; /* The latter have every one of those devices. */
};

static bool has_device(const struct uf_host_facts *facts, const char *name)
{
	UF_EACH (adapter, facts->adapters)
		if (uf_same(adapter->device, name))
			return true;
	return false;
}

/* Names end up in commands. */
static bool is_plain(const char *name)
{
	return name && *name && *name != '-' && !name[strspn(name, PLAIN)] &&
	       strlen(name) <= LONGEST_NAME;
}

static bool takes_part(const struct uf_host_facts *facts)
{
	bool plain = true;

	UF_EACH (name, facts->ceph.devices)
		plain &= is_plain(*name);
	return plain && facts->ceph.fsid && facts->ceph.devices.n &&
	       facts->ceph.devices.n <= MOST_DEVICES;
}

static struct uf_strings without(struct uf_arena *arena, struct uf_strings all,
				 struct uf_strings some)
{
	struct uf_strings rest = { 0 };

	UF_EACH (name, all)
		if (!uf_strings_have(some, *name))
			uf_strings_add(arena, &rest, *name);
	uf_strings_make_set(&rest);
	return rest;
}

static struct uf_strings set_names(struct uf_arena *arena, const struct uf_host_facts *facts)
{
	return without(arena, facts->ceph.devices, (struct uf_strings){ 0 });
}

static bool is_equipped(const struct uf_host_facts *facts)
{
	UF_EACH (name, facts->ceph.devices)
		if (!has_device(facts, *name))
			return false;
	return true;
}

/* Where Ceph names a device that the host lacks, those of its storage NICs are taken to be meant.
 * With none to take its place the device has failed, and was not misnamed. */
static struct uf_strings real_names(struct uf_arena *arena, const struct uf_host_facts *facts)
{
	struct uf_strings names = { 0 };

	if (is_equipped(facts))
		return set_names(arena, facts);
	UF_EACH (nic, facts->storage)
		if (is_plain(nic->rdma_device) && has_device(facts, nic->rdma_device) &&
		    !uf_strings_have(facts->ceph.devices, nic->rdma_device))
			uf_strings_add(arena, &names, nic->rdma_device);
	if (!names.n)
		return set_names(arena, facts);
	UF_EACH (name, facts->ceph.devices)
		if (has_device(facts, *name))
			uf_strings_add(arena, &names, *name);
	uf_strings_make_set(&names);
	names.n = MIN(names.n, MOST_DEVICES);
	return names;
}

static bool outvotes(const struct party *a, const struct party *b)
{
	return (UF_ORDER(a->servers, b->servers)
			?: UF_ORDER(a->equipped, b->equipped)
			?: uf_text_compare(b->key, a->key)) > 0;
}

static void vote(struct uf_arena *arena, struct uf_map *parties, struct uf_map *winners,
		 const struct uf_host_facts *facts)
{
	struct uf_strings names = set_names(arena, facts);
	const char *key = uf_sprintf(arena, "%s %s", facts->ceph.fsid,
				     uf_or(uf_strings_join(arena, names, ","), ""));
	struct party *party = uf_map_get(parties, key) ?: UF_NEW(arena, struct party, 1);

	if (arena->failed)
		return;
	*party = (struct party){ names, key, party->servers + 1,
				 party->equipped + is_equipped(facts) };

	const struct party *winner = uf_map_get(winners, facts->ceph.fsid);

	uf_map_set(arena, parties, key, party);
	if (!winner || outvotes(party, winner))
		uf_map_set(arena, winners, facts->ceph.fsid, party);
}

static const char *renames(struct uf_arena *arena, const struct uf_host_facts *facts,
			   struct uf_strings from, struct uf_strings to)
{
	struct uf_strings commands = { 0 };

	for (size_t i = 0; i < from.n; i++) {
		if (has_device(facts, to.items[i]))
			uf_strings_add(arena, &commands,
				       uf_sprintf(arena, "rdma dev set %s name %.59s_old",
						  to.items[i], to.items[i]));
		uf_strings_add(
			arena, &commands,
			uf_sprintf(arena, "rdma dev set %s name %s", from.items[i], to.items[i]));
	}
	return uf_strings_join(arena, commands, " && ");
}

static const char *remedy(struct uf_arena *arena, const struct uf_host_facts *facts,
			  struct uf_strings real, struct uf_strings wanted)
{
	struct uf_strings from = without(arena, real, wanted), to = without(arena, wanted, real);
	bool set_right = uf_strings_equal(set_names(arena, facts), wanted);

	if (from.n != to.n)
		return "Their number differs, so no rename alone mends it";
	UF_EACH (name, from)
		if (!has_device(facts, *name))
			return "Set Ceph here to use those";
	if (!from.n)
		return "Set Ceph here to use those";
	return uf_sprintf(arena,
			  "Stop its daemons and run '%s'%s. To make it last, give %s a udev rule "
			  "with PROGRAM=\"rdma_rename %%k NAME_FIXED %s\"",
			  uf_or(renames(arena, facts, from, to), ""),
			  set_right ? "" : ", then set Ceph here to use the new names",
			  to.n == 1 ? "the device" : "each device",
			  to.n == 1 ? to.items[0] : "NEW");
}

static const char *complain(struct uf_arena *arena, const struct uf_host_facts *facts,
			    const struct party *winner)
{
	struct uf_strings real = real_names(arena, facts);
	struct uf_strings own =
		uf_strings_equal(real, winner->names) ? set_names(arena, facts) : real;

	/* Only UCX needs the same names everywhere. Others suffer only from a shared setting. */
	if (uf_same(facts->ceph.messenger, UF_CEPH_RDMA) &&
	    !uf_strings_equal(set_names(arena, facts), winner->names))
		return NULL;
	/* Names that no server has are a mistake in the setting, which each hook reports. */
	if (!winner->equipped || uf_strings_equal(own, winner->names))
		return NULL;
	return uf_sprintf(arena, "Ceph has %s here, where the servers of cluster %.36s use %s. %s",
			  uf_or(uf_strings_join(arena, own, ","), ""), facts->ceph.fsid,
			  uf_or(uf_strings_join(arena, winner->names, ","), ""),
			  uf_or(remedy(arena, facts, real, winner->names), ""));
}

const char **uf_compare_ceph_names(struct uf_arena *arena, struct uf_hosts hosts)
{
	const char **complaints = UF_NEW(arena, const char *, hosts.n);
	struct uf_map parties = { 0 }, winners = { 0 };
	struct uf_arena scratch = { 0 };

	for (size_t i = 0; i < hosts.n; i++)
		if (takes_part(&hosts.items[i].facts))
			vote(&scratch, &parties, &winners, &hosts.items[i].facts);
	for (size_t i = 0; complaints && !scratch.failed && i < hosts.n; i++) {
		const struct uf_host_facts *facts = &hosts.items[i].facts;

		if (!takes_part(facts))
			continue;

		const char *text =
			complain(&scratch, facts, uf_map_get(&winners, facts->ceph.fsid));

		/* It must read back as it was written. */
		complaints[i] = uf_text_clean_long(arena, text, LONGEST_MESSAGE);
	}
	arena->failed |= scratch.failed;
	uf_map_clear(&parties, NULL);
	uf_map_clear(&winners, NULL);
	uf_arena_free(&scratch);
	return arena->failed ? NULL : complaints;
}

bool uf_ceph_names_changed(const struct uf_host_facts *a, const struct uf_host_facts *b)
{
	if (!uf_same(a->ceph.fsid, b->ceph.fsid) ||
	    !uf_same(a->ceph.messenger, b->ceph.messenger) ||
	    !uf_strings_equal(a->ceph.devices, b->ceph.devices))
		return true;
	if (!a->ceph.devices.n)
		return false;

	bool changed = a->adapters.n != b->adapters.n || a->storage.n != b->storage.n;

	for (size_t i = 0; !changed && i < a->adapters.n; i++)
		changed = !uf_same(a->adapters.items[i].device, b->adapters.items[i].device);
	for (size_t i = 0; !changed && i < a->storage.n; i++)
		changed =
			!uf_same(a->storage.items[i].rdma_device, b->storage.items[i].rdma_device);
	return changed;
}
