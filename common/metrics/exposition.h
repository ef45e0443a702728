/* Writes Prometheus's text format. A failure shows in the stream. */
#pragma once

#include <stdio.h>

#include "common/base/util.h"

#define UF_METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* Both are our own text, on one line. A name that ends in "_total" is a counter's, and any other a
 * gauge's. */
struct uf_metric {
	const char *name, *help;
};

/* The value may be untrusted. It is cleaned, and the label is left out if nothing remains. */
struct uf_metric_label {
	const char *name, *value;
};

/* Call this once for a metric, and then write all its samples. */
void uf_metric_describe(FILE *out, const struct uf_metric *metric);

void uf_metric_sample(FILE *out, const struct uf_metric *metric,
		      const struct uf_metric_label *labels, size_t n_labels, uint64_t value);
void uf_metric_sample_real(FILE *out, const struct uf_metric *metric,
			   const struct uf_metric_label *labels, size_t n_labels, double value);

/* Writes the labels alone, in their braces, or nothing if none is left. */
void uf_metric_put_labels(FILE *out, const struct uf_metric_label *labels, size_t n_labels);

/* Escapes clean text of up to UF_TEXT_LIMIT bytes as a label's value, without the quotes or a NUL.
 * Returns the end of what it wrote. */
enum { UF_METRIC_VALUE_ROOM = 512 };
char *uf_metric_escape(char *out, const char *clean);

/* "counter" or "gauge". */
const char *uf_metric_type(const struct uf_metric *metric);

enum { UF_HISTOGRAM_BOUNDS = 16 };

/* All zero is empty. */
struct uf_histogram {
	uint64_t counts[UF_HISTOGRAM_BOUNDS + 1]; /* Not cumulative. */
	double sum;
};

struct uf_histogram_metric {
	struct uf_metric metric;
	double bounds[UF_HISTOGRAM_BOUNDS]; /* Rising, and ended by 0 if there are fewer. */
};

void uf_histogram_observe(const struct uf_histogram_metric *metric, struct uf_histogram *histogram,
			  double value);
void uf_histogram_describe(FILE *out, const struct uf_histogram_metric *metric);
void uf_histogram_sample(FILE *out, const struct uf_histogram_metric *metric,
			 const struct uf_metric_label *labels, size_t n_labels,
			 const struct uf_histogram *histogram);
