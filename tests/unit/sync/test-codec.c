#include "tests/unit/unit.h"

#include <yaml.h>

#include "common/base/text.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/kinds.h"
#include "k8s-sync/pack.h"

static struct uf_arena arena;

static int tear_down(void **state UF_UNUSED)
{
	uf_arena_free(&arena);
	return 0;
}

static void decode(const struct uf_schema *schema, const char *text, void *object)
{
	cJSON *json = cJSON_Parse(text);

	require(json);
	uf_decode(&arena, schema, json, object);
	cJSON_Delete(json);
}

static const char *print(cJSON *json)
{
	char *printed = cJSON_PrintUnformatted(json);
	const char *text = uf_strdup(&arena, printed);

	cJSON_free(printed);
	cJSON_Delete(json);
	require(text);
	return text;
}

/* Gives every field a value. */
static void fill(const struct uf_schema *schema, void *object)
{
	for (const struct uf_field *field = schema->fields; field->name; field++) {
		void *value = (char *)object + field->offset;

		if (field->type == UF_FIELD_STRING)
			*(const char **)value = field->name;
		else if (field->type == UF_FIELD_BOOL)
			*(bool *)value = true;
		else if (field->type == UF_FIELD_ENUM)
			*(unsigned *)value = 1;
		else if (field->type == UF_FIELD_STRINGS)
			uf_strings_add(&arena, value, field->name);
		else if (field->type == UF_FIELD_PAIRS)
			UF_APPEND(&arena, (struct uf_pairs *)value, { "key", "two\nlines" });
		else if (field->type == UF_FIELD_OBJECT)
			fill(field->schema, value);
		else if (field->type == UF_FIELD_LIST)
			fill(field->schema, uf_list_push(&arena, value, field->schema->size));
		else
			*(int64_t *)value = 1798197383123;
	}
}

TEST(every_field_survives_json)
{
	const struct uf_kind *kinds[] = { &uf_host_kind,      &uf_group_kind, &uf_switch_kind,
					  &uf_fabric_kind,    &uf_node_kind,  &uf_lease_kind,
					  &uf_config_map_kind };

	for (size_t i = 0; i < UF_COUNT(kinds); i++) {
		const struct uf_schema *schema = kinds[i]->schema;
		void *full = uf_alloc(&arena, 1, schema->size),
		     *back = uf_alloc(&arena, 1, schema->size);

		fill(schema, full);
		assert_false(uf_equal(schema, full, back));
		decode(schema, print(uf_kind_encode(kinds[i], full)), back);
		assert_true(uf_equal(schema, full, back));
	}
}

TEST(a_packed_object_is_the_same_and_stands_alone)
{
	struct uf_switch device = { 0 };

	fill(&uf_switch_schema, &device);
	for (int i = 0; i < 1000; i++)
		UF_APPEND(&arena, &device.status.ports,
			  { uf_sprintf(&arena, "%d", i), .speed = uf_strdup(&arena, "HDR"),
			    .peer.id = i % 2 ? "" : NULL });

	cJSON *before = uf_kind_encode(&uf_switch_kind, &device);
	char *block = uf_pack(&uf_switch_schema, &device, 16);

	require(block);
	uf_arena_free(&arena);

	const struct uf_switch *packed = (const struct uf_switch *)(block + 16);
	const struct uf_port *ports = packed->status.ports.items;

	assert_string_equal(print(uf_kind_encode(&uf_switch_kind, packed)), print(before));
	assert_ptr_equal(ports[1].speed, ports[2].speed);
	assert_null(ports[1].peer.id);
	free(block);
}

TEST(a_merge_patch_removes_what_is_absent)
{
	struct uf_host_verdict verdict = { .group = "g", .hold_down.flaps = 2 };

	assert_string_equal(print(uf_encode(&uf_host_verdict_schema, &verdict, UF_ENCODE_MERGE)),
			    "{\"nodeName\":null,\"group\":\"g\",\"tiers\":null,\"rdmaHealthy\":"
			    "false,\"totalNics\":0,"
			    "\"scaleUp\":{\"scaleUpHealthy\":false,\"domain\":null},"
			    "\"holdDown\":{\"withdrawn\":null,\"flaps\":2,\"lastFlapTime\":null,"
			    "\"until\":null},\"conditions\":null}");
}

TEST(times_are_rfc_3339)
{
	struct uf_lease lease = { 0 };

	decode(&uf_lease_schema,
	       "{\"spec\": {\"renewTime\": \"2001-09-09T03:46:40.0509+02:00\", \"acquireTime\": "
	       "\"soon\"}}",
	       &lease);
	assert_int_equal(lease.spec.renewed_ms, 1000000000050);
	assert_int_equal(lease.spec.acquired_ms, 0);
	assert_contains(print(uf_kind_encode(&uf_lease_kind, &lease)),
			"2001-09-09T01:46:40.050000Z");
}

TEST(what_others_wrote_is_taken_with_care)
{
	struct uf_host host = { 0 };

	decode(&uf_host_schema,
	       "{\"spec\": {\"acceptedLeaves\": [7]}, \"status\": {\"totalNics\": 1e300, "
	       "\"group\": [],"
	       "\"storageNics\": {\"a\": 1}, \"future\": 1,"
	       "\"computeNics\": [null, {\"name\": \"a\\u001b[2J\", \"state\": \"sideways\"}]}}",
	       &host);
	require(host.facts.compute.n == 2 && host.spec.accepted_leaves.n == 1);
	assert_string_equal(host.facts.compute.items[1].name, "a [2J");
	assert_int_equal(host.facts.compute.items[1].state, 0);
	assert_string_equal(host.spec.accepted_leaves.items[0], "");
	assert_int_equal(host.facts.storage.n, 0);
	assert_int_equal(host.verdict.total_nics, 0);
	assert_null(host.verdict.group);
}

/* Returns the value of 'key' in a mapping, or the first item of a sequence. */
static yaml_node_t *child(yaml_document_t *crd, const yaml_node_t *node, const char *key)
{
	if (node->type == YAML_SEQUENCE_NODE)
		return yaml_document_get_node(crd, *node->data.sequence.items.start);
	for (yaml_node_pair_t *pair = node->data.mapping.pairs.start;
	     pair < node->data.mapping.pairs.top; pair++)
		if (uf_same((char *)yaml_document_get_node(crd, pair->key)->data.scalar.value, key))
			return yaml_document_get_node(crd, pair->value);
	fail_msg("the CRD lacks '%s'", key);
	abort();
}

static void check_described(yaml_document_t *crd, const yaml_node_t *node,
			    const struct uf_schema *schema)
{
	static const char *const types[] = {
		[UF_FIELD_STRING] = "string",	    [UF_FIELD_BOOL] = "boolean",
		[UF_FIELD_INT] = "integer",	    [UF_FIELD_TIME] = "string",
		[UF_FIELD_PRECISE_TIME] = "string", [UF_FIELD_ENUM] = "string",
		[UF_FIELD_STRINGS] = "array",	    [UF_FIELD_PAIRS] = "object",
		[UF_FIELD_OBJECT] = "object",	    [UF_FIELD_LIST] = "array",
	};

	for (const struct uf_field *field = schema->fields; field->name; field++) {
		if (uf_same(field->name, "metadata"))
			continue;

		const yaml_node_t *property =
			child(crd, child(crd, node, "properties"), field->name);

		assert_string_equal(child(crd, property, "type")->data.scalar.value,
				    types[field->type]);
		assert_true(child(crd, property, "description")->data.scalar.length > 0);
		if (field->schema)
			check_described(crd,
					field->type == UF_FIELD_LIST ? child(crd, property, "items")
								     : property,
					field->schema);
	}
}

TEST(the_crds_describe_every_field)
{
	static const char *const steps[] = { "spec", "versions", "", "schema", "openAPIV3Schema" };
	const struct uf_kind *kinds[] = { &uf_host_kind,	&uf_group_kind,
					  &uf_switch_kind,	&uf_fabric_kind,
					  &uf_alarm_kind,	&uf_device_group_kind,
					  &uf_maintenance_kind, &uf_action_kind };

	for (size_t i = 0; i < UF_COUNT(kinds); i++) {
		FILE *file =
			fopen(uf_sprintf(&arena, "%s/conf/crds/%s.yaml",
					 uf_or(getenv("UNIFABRIC_SOURCE"), "."), kinds[i]->plural),
			      "r");
		yaml_parser_t parser;
		yaml_document_t crd;

		require(file && yaml_parser_initialize(&parser));
		yaml_parser_set_input_file(&parser, file);
		require(yaml_parser_load(&parser, &crd));

		const yaml_node_t *node = yaml_document_get_root_node(&crd);

		for (size_t j = 0; j < UF_COUNT(steps); j++)
			node = child(&crd, node, steps[j]);
		check_described(&crd, node, kinds[i]->schema);
		yaml_document_delete(&crd);
		yaml_parser_delete(&parser);
		fclose(file);
	}
}

#define CASE(name) cmocka_unit_test_teardown(name, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(every_field_survives_json),
		CASE(a_packed_object_is_the_same_and_stands_alone),
		CASE(a_merge_patch_removes_what_is_absent),
		CASE(times_are_rfc_3339),
		CASE(what_others_wrote_is_taken_with_care),
		CASE(the_crds_describe_every_field),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
