/* Targets for reports and support bundles. */
#include "common/logs/opensm.h"
#include "common/report/scrub.h"
#include "contrib/cli/review/bulletin.h"
#include "tests/fuzz/fuzz.h"

/* The caller frees the result. */
static char *scrub(const struct uf_secrets *secrets, enum uf_scrubbing how, const char *text)
{
	char *scrubbed;
	size_t size;
	FILE *out = open_memstream(&scrubbed, &size);

	require(out && uf_scrub(secrets, how, text, out) >= 0 && !fclose(out));
	return scrubbed;
}

static void check_excerpt(struct input *input)
{
	struct uf_excerpt excerpt = { .lines = uf_opensm_log_parse(&input->arena, input->text,
								   INT64_C(1800000000000)) };
	struct uf_log_request request = { .level = UF_LOG_DEBUG, .limit = SIZE_MAX };
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	require(out && uf_excerpt_write(&excerpt, &request, out) && !fclose(out));

	cJSON *json = cJSON_Parse(text);

	require(json &&
		cJSON_GetArraySize(cJSON_GetObjectItem(json, "lines")) == (int)excerpt.lines.n);
	cJSON_Delete(json);
	free(text);
}

/* It is taken as a log, as a string in JSON, and as each source of secrets. */
bool fuzz_log(struct input *input)
{
	struct uf_secrets secrets = { .arena = &input->arena }, none = secrets;
	cJSON *json = cJSON_CreateStringArray((const char *[]){ input->text, input->text }, 2);
	char *text = cJSON_PrintUnformatted(json), *scrubbed = scrub(&none, UF_SCRUB_JSON, text);

	cJSON_Delete(json);
	json = cJSON_Parse(scrubbed);
	require(cJSON_GetArraySize(json) == 2);
	cJSON_Delete(json);
	cJSON_free(text);
	free(scrubbed);
	uf_secrets_add_conf(&secrets, input->text);
	uf_secrets_add_url(&secrets, input->text);
	free(scrub(&secrets, UF_SCRUB_TEXT, input->text));
	check_excerpt(input);
	return true;
}

void check_page_traffic(struct uf_arena *arena, cJSON *items)
{
	struct uf_bulletin_traffic traffic = { .fabric = "ib0" };
	char *html;
	size_t size;
	FILE *out = open_memstream(&html, &size);

	require(out);
	for (size_t i = 0; i < UF_N_ASKED; i++)
		traffic.items[i] = items;
	uf_bulletin_traffic(out, arena, &traffic);
	require(!fclose(out) && !strstr(html, "<img") && !strstr(html, "<a"));
	free(html);
}
