#include "tests/unit/unit.h"

#include <stdio.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/derive/districts.h"
#include "tests/unit/derive/world.h"

struct world *world_new(void)
{
	struct world *world = calloc(1, sizeof(*world));

	require(world);
	world->now_ms = 1000 * UF_HOUR;
	for (int i = 0; i < MOST_SWITCHES; i++) {
		struct world_switch *each = &world->switches[i];

		/* In no relation to the order of the names. */
		snprintf(each->id, sizeof(each->id), "02:00:00:00:00:%02x", i * 37 % MOST_SWITCHES);
		snprintf(each->address, sizeof(each->address), "10.0.0.%d", i);
		snprintf(each->name, sizeof(each->name), i < 26 ? "%c" : "S%d",
			 i < 26 ? 'A' + i : i);
	}
	return world;
}

void world_free(struct world *world)
{
	uf_grouping_free(world->grouping);
	uf_arena_free(&world->arena);
	free(world);
}

struct world *world_restarted(const struct world *world)
{
	struct world *copy = world_new();

	*copy = *world;
	copy->arena = (struct uf_arena){ 0 };
	copy->grouping = NULL;
	for (int i = 0; i < copy->n_hosts; i++)
		copy->hosts[i].verdict = (struct uf_host_verdict){ 0 };
	return copy;
}

void world_recable(struct world_host *host, const char *leaves)
{
	for (host->n_nics = 0; leaves[host->n_nics]; host->n_nics++)
		host->nics[host->n_nics] =
			(struct world_nic){ leaves[host->n_nics] - 'A', .up = true };
}

struct world_host *world_add(struct world *world, int count, const char *leaves)
{
	struct world_host *first = &world->hosts[world->n_hosts];

	require(world->n_hosts + count <= MOST_HOSTS);
	for (struct world_host *host = first; host < first + count; host++) {
		snprintf(host->name, sizeof(host->name), "gpu-%d", ++world->n_hosts);
		world_recable(host, leaves);
	}
	return first;
}

static struct uf_nic publish_nic(struct world *world, struct uf_arena *arena, int host, int number)
{
	const struct world_nic *nic = &world->hosts[host].nics[number];
	struct uf_nic result = { .name = uf_sprintf(arena, "ens%d", number),
				 .fabric = UF_ETHERNET,
				 .state = nic->up ? UF_UP : UF_DOWN,
				 .lldp = nic->lldp };

	if (nic->on != NO_SWITCH) {
		const struct world_switch *on = &world->switches[nic->on];

		result.neighbor = (struct uf_neighbor){
			.hostname = uf_or(nic->heard_name, on->name),
			.mgmt_ip = on->address,
			.port = uf_sprintf(arena, "swp%d", host + 1),
			.switch_id = on->id_per_port ? uf_sprintf(arena, "%s:%03d", on->id, host)
						     : on->id,
		};
	}
	return result;
}

static void shuffle(void *items, size_t n, size_t size, unsigned *seed)
{
	unsigned char *bytes = items;

	for (; *seed && n > 1; n--) {
		unsigned char *a = bytes + (n - 1) * size, *b = bytes + rand_r(seed) % n * size;

		for (size_t i = 0; i < size; i++) {
			unsigned char byte = a[i];

			a[i] = b[i];
			b[i] = byte;
		}
	}
}

#define SHUFFLE(list, seed) shuffle((list).items, (list).n, sizeof(*(list).items), seed)

static struct uf_hosts publish(struct world *world, struct uf_arena *arena)
{
	struct uf_hosts hosts = { 0 };

	for (int i = 0; i < world->n_hosts; i++) {
		const struct world_host *real = &world->hosts[i];
		struct uf_host host = { .meta.name = real->name, .verdict = real->verdict };

		for (int j = 0; j < real->n_nics; j++)
			UF_APPEND(arena,
				  real->nics[j].storage ? &host.facts.storage : &host.facts.compute,
				  publish_nic(world, arena, i, j));
		for (const char *leaf = real->accepted; leaf && *leaf; leaf++)
			uf_strings_add(arena, &host.spec.accepted_leaves,
				       world->switches[*leaf - 'A'].id);
		SHUFFLE(host.facts.compute, &world->shuffle);
		UF_APPEND(arena, &hosts, host);
	}
	SHUFFLE(hosts, &world->shuffle);
	return hosts;
}

void world_derive(struct world *world)
{
	struct uf_arena scratch = { 0 }, verdicts = { 0 };
	struct uf_grouping_input input = { .hosts = publish(world, &scratch) };

	if (world->grouping) {
		input.previous_leaves = &world->grouping->leaves;
		UF_EACH (group, world->grouping->groups)
			UF_APPEND(&scratch, &input.previous, group);
		SHUFFLE(input.previous, &world->shuffle);
	}

	struct uf_grouping *grouping = uf_group_hosts(&input);

	require(grouping);
	for (size_t i = 0; i < input.hosts.n; i++) {
		const struct uf_host *host = &input.hosts.items[i];
		struct world_host *real = &world->hosts[strtol(host->meta.name + 4, NULL, 10) - 1];

		real->verdict =
			uf_judge(&verdicts, &(struct uf_hearing){
						    .facts = &host->facts,
						    .before = &host->verdict,
						    .placement = &grouping->placements[i],
						    .restore_delay_ms = world->restore_delay_ms,
						    .now_ms = world->now_ms,
					    });
		real->labelling = uf_labelling(&host->facts, &real->verdict);
		uf_placement_set_health(&grouping->placements[i],
					uf_condition_holds(real->verdict.conditions, UF_READY));
	}
	uf_grouping_free(world->grouping);
	uf_arena_free(&world->arena);
	uf_arena_free(&scratch);
	world->grouping = grouping;
	world->arena = verdicts;
}

static const char *describe_placement(struct uf_arena *arena, const struct uf_placement *placement)
{
	const struct uf_group *group = placement->group;

	return uf_sprintf(arena, "%s on %s: %d, missing %s, strays %s, expected %s, fragile %d",
			  group ? group->meta.name : "none",
			  group ? uf_strings_join(arena, group->status.switches, ",") : "none",
			  placement->standing, uf_strings_join(arena, placement->missing, ","),
			  uf_strings_join(arena, placement->strays, ","),
			  uf_strings_join(arena, placement->expected, ","), placement->fragile);
}

bool world_derive_district(struct world *world, int moved)
{
	struct uf_arena scratch = { 0 };
	struct uf_hosts all = publish(world, &scratch), some = { 0 };
	struct uf_district district = { 0 };
	struct uf_strings found = { 0 };

	require(all.items);

	bool sufficed = uf_district_add(&district, world->grouping, moved, &all.items[moved]);

	if (sufficed)
		uf_district_list(&scratch, &district, world->grouping);
	UF_EACH (position, district.hosts)
		UF_APPEND(&scratch, &some, all.items[*position]);
	sufficed = sufficed && uf_district_regroup(&district, world->grouping, some);
	for (size_t i = 0; sufficed && i < all.n; i++)
		uf_strings_add(&scratch, &found,
			       describe_placement(&scratch, &world->grouping->placements[i]));
	world_derive(world);
	for (size_t i = 0; i < found.n; i++)
		assert_string_equal(found.items[i],
				    describe_placement(&scratch, &world->grouping->placements[i]));
	uf_arena_free(&scratch);
	return sufficed;
}

const char *world_label(const struct world_host *host)
{
	return host->labelling == UF_LABELS_HEALTHY ? host->verdict.group : "";
}

const struct uf_condition *world_condition(const struct world_host *host, const char *type)
{
	const struct uf_condition *condition = uf_condition_find(host->verdict.conditions, type);

	require(condition);
	return condition;
}

static const char *describe(const struct world *world, struct uf_arena *arena, int index)
{
	const struct world_host *host = &world->hosts[index];
	struct uf_strings nics = { 0 };

	for (const struct world_nic *nic = host->nics; nic < host->nics + host->n_nics; nic++)
		uf_strings_add(arena, &nics,
			       uf_sprintf(arena, "%s%s",
					  nic->on < 0 ? "-" : world->switches[nic->on].name,
					  nic->up ? "" : "!"));
	return uf_sprintf(arena, "%s %.4s %s", uf_strings_join(arena, nics, ","),
			  uf_or(host->verdict.group, "none"), world_reason(host));
}

void world_print(const struct world *world)
{
	struct uf_arena arena = { 0 };

	for (int first = 0, next = 0; first < world->n_hosts; first = next) {
		const char *text = describe(world, &arena, first);

		while (next < world->n_hosts && uf_same(text, describe(world, &arena, next)))
			next++;
		printf("%d×%s%s", next - first, text, next < world->n_hosts ? " | " : "\n");
	}
	uf_arena_free(&arena);
}
