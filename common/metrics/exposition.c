#include "common/metrics/exposition.h"

#include <inttypes.h>
#include <string.h>

#include "common/base/text.h"

void uf_metric_describe(FILE *out, const struct uf_metric *metric)
{
	bool counts = uf_same(strrchr(metric->name, '_'), "_total");

	fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", metric->name, metric->help, metric->name,
		counts ? "counter" : "gauge");
}

/* Clean text has no newline, which is the third character that would need an escape. */
static void put_quoted(FILE *out, const char *clean)
{
	fputc('"', out);
	for (; *clean; clean++) {
		if (*clean == '"' || *clean == '\\')
			fputc('\\', out);
		fputc(*clean, out);
	}
	fputc('"', out);
}

void uf_metric_sample(FILE *out, const struct uf_metric *metric,
		      const struct uf_metric_label *labels, size_t n_labels, uint64_t value)
{
	bool opened = false;

	fputs(metric->name, out);
	for (size_t i = 0; i < n_labels; i++) {
		const char *given = uf_or(labels[i].value, "");
		char clean[UF_TEXT_LIMIT + 1];

		uf_text_clean_into(clean, sizeof(clean), given, strlen(given));
		if (!*clean)
			continue;
		fprintf(out, "%c%s=", opened ? ',' : '{', labels[i].name);
		put_quoted(out, clean);
		opened = true;
	}
	fprintf(out, "%s %" PRIu64 "\n", opened ? "}" : "", value);
}
