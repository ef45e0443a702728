#include "common/logs/excerpt.h"

#include <bsd/stdlib.h>
#include <cJSON.h>
#include <string.h>
#include <time.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/report/scrub.h"

enum { USUAL_LINES = 200, MOST_LINES = 1000, LINE_SIZE = 1024 };

static const char *const kinds[] = { [UF_OWN_LOG] = "unifabric", [UF_OPENSM_LOG] = "opensm" };

int uf_log_request_parse(struct uf_pairs arguments, struct uf_log_request *request,
			 struct uf_error *err)
{
	const char *of = uf_or(uf_pairs_get(arguments, "of"), kinds[UF_OWN_LOG]);
	const char *level = uf_or(uf_pairs_get(arguments, "level"), NULL);
	const char *limit = uf_or(uf_pairs_get(arguments, "limit"), NULL), *problem = NULL;

	*request = (struct uf_log_request){
		.of = uf_same(of, kinds[UF_OPENSM_LOG]) ? UF_OPENSM_LOG : UF_OWN_LOG,
		.level = UF_LOG_DEBUG,
		.text = uf_or(uf_pairs_get(arguments, "text"), NULL),
		.limit = limit ? strtonum(limit, 1, MOST_LINES, &problem) : USUAL_LINES,
	};
	if (!uf_same(of, kinds[request->of]))
		return uf_fail(err, -EINVAL, "of: expected unifabric or opensm");
	if (problem)
		return uf_fail(err, -EINVAL, "limit: expected a number from 1 to %d", MOST_LINES);
	for (; level && !uf_same(level, uf_log_level_name(request->level)); request->level--)
		if (request->level == UF_LOG_ERROR)
			return uf_fail(err, -EINVAL,
				       "level: expected error, warning, info or debug");
	return 0;
}

char *uf_log_scrub(const struct uf_secrets *secrets, const char *text)
{
	char *scrubbed = NULL;
	size_t size;
	FILE *out = open_memstream(&scrubbed, &size);

	if (!out)
		return NULL;

	bool whole = uf_scrub(secrets, UF_SCRUB_TEXT, text, out) >= 0 && !ferror(out);

	if (!fclose(out) && whole)
		return scrubbed;
	free(scrubbed);
	return NULL;
}

static bool put_text(const char *key, const char *text, FILE *out)
{
	char clean[LINE_SIZE];

	uf_text_clean_into(clean, sizeof(clean), text, strlen(text));

	cJSON *json = cJSON_CreateStringReference(clean);
	char *quoted = cJSON_PrintUnformatted(json);
	bool whole = quoted && fprintf(out, "\"%s\":%s", key, quoted) > 0;

	cJSON_free(quoted);
	cJSON_Delete(json);
	return whole;
}

static bool put_if_any(const char *key, const char *text, FILE *out)
{
	return !uf_or(text, NULL) || (put_text(key, text, out) && fputc(',', out) != EOF);
}

static bool put_line(const struct uf_log_line *line, FILE *out)
{
	fputc('{', out);
	if (line->time_ms > 0)
		fprintf(out, "\"time\":\"%s.%03dZ\",", uf_time_text(line->time_ms).text,
			(int)(line->time_ms % 1000));
	fprintf(out, "\"level\":\"%s\",", uf_log_level_name(line->level));
	return put_text("text", line->text, out) && fputc('}', out) != EOF;
}

static bool matches(const struct uf_log_line *line, const struct uf_log_request *request)
{
	return line->level <= request->level &&
	       (!request->text || strcasestr(line->text, request->text));
}

/* A line at a time, since JSON in memory takes many times the room of its text. */
bool uf_excerpt_write(const struct uf_excerpt *excerpt, const struct uf_log_request *request,
		      FILE *out)
{
	const struct uf_log_line *lines = excerpt->lines.items;
	size_t first = excerpt->lines.n, found = 0;

	while (first && found < request->limit)
		found += matches(&lines[--first], request);
	fputc('{', out);

	bool whole = put_if_any("fabric", excerpt->fabric, out) &&
		     put_if_any("daemon", excerpt->daemon, out) &&
		     put_if_any("of", kinds[request->of], out) &&
		     put_if_any("problem", excerpt->problem, out);

	fputs("\"lines\":[", out);
	for (size_t i = first; whole && found; i++)
		if (matches(&lines[i], request))
			whole = put_line(&lines[i], out) && fputs(--found ? ",\n" : "", out) != EOF;
	fputs("]}", out);
	return whole && !ferror(out);
}
