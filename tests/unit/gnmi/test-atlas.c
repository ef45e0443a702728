#include "tests/unit/memory/shortage.h"

#include "common/base/text.h"
#include "lldpd-hook/gnmi/atlas.h"

#define LIST(array)                                    \
	{                                              \
		.items = (array), .n = UF_COUNT(array) \
	}
#define UP(port, ...)                                                          \
	{                                                                      \
		port, .speed = "2.5G", .state = UF_UP, .peer = { __VA_ARGS__ } \
	}

static void add_switch(struct uf_atlas *atlas, const char *object, const char *name, int tier,
		       struct uf_ports ports, const struct uf_sighting *sighting)
{
	const struct uf_switch device = { .meta.name = object,
					  .status = { name, name, .ports = ports },
					  .verdict.tier = tier };

	uf_atlas_add_switch(atlas, &device, sighting);
}

static void add_host(struct uf_atlas *atlas, const char *name, const char *leaf, const char *port,
		     enum uf_link_state state)
{
	struct uf_nic nics[] = { { "rail0", UF_ETHERNET, .state = state,
				   .neighbor = { .switch_id = leaf, .port = port } } };

	uf_atlas_add_host(atlas,
			  &(struct uf_host){ .meta.name = name, .facts.compute = LIST(nics) });
}

static struct uf_layout draw_site(void)
{
	struct uf_port leaf[] = {
		UP("p0", .id = NULL),
		UP("p1", "mac", "ens1", "moved.example.org", "h1", UF_PEER_HOST),
		UP("p2", "mac", "ens2", "Bare_Node", "h2", UF_PEER_HOST),
		UP("p3", "lost-alias", "lost-alias", "spine", "spine", UF_PEER_SWITCH),
		UP("p4", "e1", "e1", "spine", "other", UF_PEER_SWITCH),
		UP("p5", "eth0", "eth0", "spine", "spine"),
		{ "p6", .state = UF_DOWN },
		{ "p7", .state = UF_DOWN },
	};
	struct uf_port spine[] = {
		UP("s0", "etp4", "etp4", "leaf", "leaf", UF_PEER_SWITCH),
		UP("s1", "e1", "e1", "sonic", "far-leaf", UF_PEER_SWITCH),
	};
	struct uf_seen_port seen[] = { { "p0", .alias = "p1" }, { "p3", .alias = "etp4" } };
	struct uf_atlas atlas = { 0 };

	add_switch(&atlas, "spine-again", "spine", 2, (struct uf_ports)LIST(spine), NULL);
	add_switch(&atlas, "spine", "spine", 2, (struct uf_ports)LIST(spine), NULL);
	add_switch(&atlas, "leaf", "leaf", 1, (struct uf_ports)LIST(leaf),
		   &(struct uf_sighting){ .ports = LIST(seen) });
	add_host(&atlas, "former", "leaf", "p1", UF_DOWN);
	add_host(&atlas, "quiet", "leaf", "p1", UF_UP);
	add_host(&atlas, "moved", "far-leaf", "e2", UF_UP);
	add_host(&atlas, "off", "leaf", "p6", UF_DOWN);

	struct uf_layout layout = uf_atlas_draw(&atlas);

	uf_arena_free(&atlas.arena);
	return layout;
}

static void check_site(struct uf_layout *layout)
{
	static const char *const expected[] = {
		"leaf p0: quiet rail0, tier 0, object quiet",
		"leaf p1: moved ens1, tier 0, object moved",
		"leaf p2: bare-node ens2, tier 0, object -",
		"leaf p3: spine s0, tier 2, object spine",
		"leaf p4: spine-other e1, tier 2, object -",
		"leaf p5: - -, tier 0, object -",
		"leaf p6: off rail0, tier 0, object off",
		"spine s0: leaf p3, tier 1, object leaf",
		"spine s1: far-leaf e1, tier 1, object -",
	};

	require(layout->ports.n == UF_COUNT(expected));
	for (size_t i = 0; i < UF_COUNT(expected); i++) {
		const struct uf_layout_port *port = &layout->ports.items[i];
		const struct uf_layout_device *near = &layout->devices.items[port->device];
		const struct uf_layout_device *far =
			port->peer_device == UF_NO_DEVICE
				? &(struct uf_layout_device){ 0 }
				: &layout->devices.items[port->peer_device];

		assert_string_equal(uf_sprintf(&layout->arena, "%s %s: %s %s, tier %d, object %s",
					       near->name, port->name, uf_or(far->name, "-"),
					       uf_or(port->peer_port, "-"), far->tier,
					       uf_or(far->object, "-")),
				    expected[i]);
		assert_int_equal(port->key.device, uf_layout_switch_key(near));
		assert_int_equal(port->megabits, port->up ? 2500 : 0);
	}
}

static void draw_and_check(void *context UF_UNUSED)
{
	shortage_begin();

	struct uf_layout layout = draw_site();

	if (!shortage_end() || !layout.arena.failed)
		check_site(&layout);
	uf_arena_free(&layout.arena);
}

TEST(each_far_end_has_its_own_name_or_nothing_is_drawn)
{
	shortage_try_each(draw_and_check, NULL);
}

TEST(symptoms_and_verdicts_on_hosts_redraw_nothing)
{
	struct uf_switch before = { .spec.connection.host = "leaf" }, after = before;
	struct uf_host host = { .meta.name = "gpu" }, judged = host;

	after.telemetry.endpoint = "http://hook";
	judged.verdict.group = "group";
	assert_false(uf_atlas_switch_differs(&before, &after));
	assert_false(uf_atlas_host_differs(&host, &judged));
	assert_false(uf_atlas_switch_differs(NULL, &(struct uf_switch){ 0 }));
	after.verdict.tier = 1;
	assert_true(uf_atlas_switch_differs(&before, &after));
	assert_true(uf_atlas_switch_differs(&before, NULL));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		shortage_test(each_far_end_has_its_own_name_or_nothing_is_drawn),
		cmocka_unit_test(symptoms_and_verdicts_on_hosts_redraw_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
