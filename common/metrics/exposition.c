#include "common/metrics/exposition.h"

#include <inttypes.h>
#include <string.h>

#include "common/base/text.h"

const char *uf_metric_type(const struct uf_metric *metric)
{
	return uf_same(strrchr(metric->name, '_'), "_total") ? "counter" : "gauge";
}

void uf_metric_describe(FILE *out, const struct uf_metric *metric)
{
	fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", metric->name, metric->help, metric->name,
		uf_metric_type(metric));
}

/* Clean text has no newline, but one that slipped in must not end the line. */
char *uf_metric_escape(char *out, const char *clean)
{
	for (size_t i = 0; i < UF_TEXT_LIMIT && clean[i]; i++) {
		if (clean[i] == '"' || clean[i] == '\\' || clean[i] == '\n')
			*out++ = '\\';
		*out++ = (char)(clean[i] == '\n' ? 'n' : clean[i]);
	}
	return out;
}

static void put_quoted(FILE *out, const char *clean)
{
	char escaped[UF_METRIC_VALUE_ROOM];

	*uf_metric_escape(escaped, clean) = '\0';
	fprintf(out, "\"%s\"", escaped);
}

/* Returns whether it wrote any, and so left a brace open. */
static bool open_labels(FILE *out, const struct uf_metric_label *labels, size_t n_labels)
{
	bool opened = false;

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
	return opened;
}

void uf_metric_put_labels(FILE *out, const struct uf_metric_label *labels, size_t n_labels)
{
	if (open_labels(out, labels, n_labels))
		fputc('}', out);
}

void uf_metric_sample(FILE *out, const struct uf_metric *metric,
		      const struct uf_metric_label *labels, size_t n_labels, uint64_t value)
{
	fputs(metric->name, out);
	uf_metric_put_labels(out, labels, n_labels);
	fprintf(out, " %" PRIu64 "\n", value);
}

void uf_metric_sample_real(FILE *out, const struct uf_metric *metric,
			   const struct uf_metric_label *labels, size_t n_labels, double value)
{
	fputs(metric->name, out);
	uf_metric_put_labels(out, labels, n_labels);
	fprintf(out, " %.15g\n", value);
}

static size_t count_bounds(const struct uf_histogram_metric *metric)
{
	size_t n = 0;

	while (n < UF_HISTOGRAM_BOUNDS && metric->bounds[n] > 0)
		n++;
	return n;
}

void uf_histogram_observe(const struct uf_histogram_metric *metric, struct uf_histogram *histogram,
			  double value)
{
	size_t n = count_bounds(metric), i = 0;

	while (i < n && value > metric->bounds[i])
		i++;
	histogram->counts[i]++;
	histogram->sum += value;
}

void uf_histogram_describe(FILE *out, const struct uf_histogram_metric *metric)
{
	fprintf(out, "# HELP %s %s\n# TYPE %s histogram\n", metric->metric.name,
		metric->metric.help, metric->metric.name);
}

void uf_histogram_sample(FILE *out, const struct uf_histogram_metric *metric,
			 const struct uf_metric_label *labels, size_t n_labels,
			 const struct uf_histogram *histogram)
{
	const char *name = metric->metric.name;
	size_t n = count_bounds(metric);
	uint64_t count = 0;

	for (size_t i = 0; i <= n; i++) {
		count += histogram->counts[i];
		fprintf(out, "%s_bucket", name);
		fputc(open_labels(out, labels, n_labels) ? ',' : '{', out);
		if (i < n)
			fprintf(out, "le=\"%g\"} %" PRIu64 "\n", metric->bounds[i], count);
		else
			fprintf(out, "le=\"+Inf\"} %" PRIu64 "\n", count);
	}
	fprintf(out, "%s_sum", name);
	uf_metric_put_labels(out, labels, n_labels);
	fprintf(out, " %.15g\n%s_count", histogram->sum, name);
	uf_metric_put_labels(out, labels, n_labels);
	fprintf(out, " %" PRIu64 "\n", count);
}
