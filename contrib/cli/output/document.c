#include "contrib/cli/output/document.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>
#include <yaml.h>

bool uf_document_add_texts(cJSON *object, const char *key, struct uf_strings texts)
{
	cJSON *array = cJSON_AddArrayToObject(object, key);

	UF_EACH (text, texts)
		if (!array || !cJSON_AddItemToArray(array, cJSON_CreateString(*text)))
			return false;
	return array;
}

static void print_escaped(int32_t code_point)
{
	if (code_point > 0xffff)
		printf("\\u%04x\\u%04x", 0xd7c0 + (code_point >> 10),
		       0xdc00 + (code_point & 0x3ff));
	else
		printf("\\u%04x", code_point < 0 ? 0xfffd : code_point);
}

/* cJSON lays its text out with tabs, and leaves DEL and all above it as they are, though some of
 * those steer a terminal. */
static bool print_json(const cJSON *json, const char *newline)
{
	char *text = cJSON_Print(json);

	if (!text)
		return false;
	for (const char *at = text; *at;) {
		int32_t code_point;

		if (*at == '\t') {
			fputs_unlocked(*(at++ - 1) == ':' ? " " : "  ", stdout);
		} else if (*at == '\n') {
			fputs_unlocked(newline, stdout);
			at++;
		} else if ((unsigned char)*at < 0x7f) {
			putchar_unlocked(*at++);
		} else {
			utf8proc_ssize_t used =
				utf8proc_iterate((const uint8_t *)at, -1, &code_point);

			print_escaped(code_point);
			at += MAX(used, 1);
		}
	}
	cJSON_free(text);
	return true;
}

/* Whether no YAML parser takes 'text', unquoted, for a number, a time, a truth value or null. */
static bool stays_a_string(const char *text)
{
	static const char *const words[] = { "y",   "n",    "yes",   "no",  "on",
					     "off", "true", "false", "null" };

	for (size_t i = 0; i < UF_COUNT(words); i++)
		if (!strcasecmp(text, words[i]))
			return false;
	return isalpha((unsigned char)*text);
}

static int add_scalar(yaml_document_t *document, const char *text, bool plain)
{
	return yaml_document_add_scalar(document, NULL, (const yaml_char_t *)text, -1,
					plain ? YAML_PLAIN_SCALAR_STYLE
					      : YAML_DOUBLE_QUOTED_SCALAR_STYLE);
}

static int add_literal(yaml_document_t *document, const cJSON *json)
{
	char *text = cJSON_PrintUnformatted(json);
	int node = text ? add_scalar(document, text, true) : 0;

	cJSON_free(text);
	return node;
}

/* Returns the new node, or 0. cJSON limits the depth. */
static int add_node(yaml_document_t *document, const cJSON *json)
{
	const cJSON *item;
	int node;

	if (cJSON_IsString(json))
		return add_scalar(document, json->valuestring, stays_a_string(json->valuestring));
	if (cJSON_IsArray(json)) {
		node = yaml_document_add_sequence(document, NULL, YAML_BLOCK_SEQUENCE_STYLE);
		cJSON_ArrayForEach (item, json) {
			int value = node ? add_node(document, item) : 0;

			if (!value || !yaml_document_append_sequence_item(document, node, value))
				return 0;
		}
		return node;
	}
	if (!cJSON_IsObject(json))
		return add_literal(document, json);
	node = yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE);
	cJSON_ArrayForEach (item, json) {
		int key =
			node ? add_scalar(document, item->string, stays_a_string(item->string)) : 0;
		int value = key ? add_node(document, item) : 0;

		if (!value || !yaml_document_append_mapping_pair(document, node, key, value))
			return 0;
	}
	return node;
}

bool uf_yaml_print(FILE *out, const cJSON *json)
{
	yaml_document_t document;
	yaml_emitter_t emitter;
	bool printed = false;

	if (!yaml_document_initialize(&document, NULL, NULL, NULL, true, true))
		return false;
	if (add_node(&document, json) && yaml_emitter_initialize(&emitter)) {
		yaml_emitter_set_output_file(&emitter, out);
		yaml_emitter_set_width(&emitter, -1);
		printed = yaml_emitter_dump(&emitter, &document) || ferror(out);
		yaml_emitter_delete(&emitter);
	}
	yaml_document_delete(&document);
	return printed;
}

/* Takes 'item'. In YAML, lists of one item make one list when they follow each other. */
static bool print_item(cJSON *item, bool yaml)
{
	cJSON *list = cJSON_CreateArray();
	bool printed = list && cJSON_AddItemReferenceToArray(list, item) &&
		       (yaml ? uf_yaml_print(stdout, list)
			     : print_json(item, "\n    ")); /* Two levels deep. */

	cJSON_Delete(list);
	cJSON_Delete(item);
	return printed;
}

int uf_document_print(struct uf_cli *cli, const char *key, size_t n_items, uf_item_encoder *encode,
		      const void *context)
{
	bool yaml = cli->format == UF_YAML;

	if (yaml)
		printf("%s:%s\n", key, n_items ? "" : " []");
	else
		printf("{\n  \"%s\": [", key);
	for (size_t i = 0; i < n_items; i++) {
		if (i && !yaml)
			fputs(", ", stdout);
		if (!print_item(encode(context, i), yaml))
			return uf_cli_no_memory(cli);
	}
	if (!yaml)
		puts("]\n}");
	return 0;
}

int uf_document_print_object(struct uf_cli *cli, cJSON *json)
{
	bool printed = !cli->arena.failed && (cli->format == UF_YAML ? uf_yaml_print(stdout, json)
								     : print_json(json, "\n"));

	if (printed && cli->format != UF_YAML)
		putchar('\n');
	cJSON_Delete(json);
	return printed ? 0 : uf_cli_no_memory(cli);
}

int uf_document_print_pairs(struct uf_cli *cli, struct uf_pairs pairs)
{
	cJSON *json = cJSON_CreateObject();

	UF_EACH (pair, pairs)
		cli->arena.failed |= !uf_document_add_text(json, pair->key, pair->value);
	return uf_document_print_object(cli, json);
}

bool uf_document_add_end(cJSON *json, const char *key, struct uf_end end)
{
	if (!end.device && !end.id)
		return true;

	cJSON *object = cJSON_AddObjectToObject(json, key);

	return object && uf_document_add_text(object, "device", end.device) &&
	       uf_document_add_text(object, "id", end.id) &&
	       uf_document_add_text(object, "port", end.port);
}
