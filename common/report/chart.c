#include "common/report/chart.h"

#include "common/report/html.h"

enum { WIDTH = 300, HEIGHT = 80 };

double uf_samples_peak(struct uf_samples samples)
{
	double peak = -1;

	UF_EACH (sample, samples)
		peak = MAX(peak, *sample);
	return peak;
}

/* A sample is the average over its step, so it is drawn as one. */
static void draw(FILE *out, struct uf_samples samples, double top, bool filled)
{
	double step = (double)WIDTH / (double)MAX(samples.n, 1);

	uf_html(out, "<path class=\"%s\" d=\"", filled ? "area" : "line");
	for (size_t i = 0; i < samples.n; i++) {
		double value = samples.items[i], x = step * (double)i;
		double y = top > 0 ? HEIGHT * (1 - MIN(value, top) / top) : HEIGHT;

		if (value < 0)
			continue;
		if (!i || samples.items[i - 1] < 0)
			uf_html(out, "M%.1f %.1f", x, filled ? HEIGHT : y);
		uf_html(out, "V%.1fH%.1f", y, x + step);
		if (filled && (i + 1 == samples.n || samples.items[i + 1] < 0))
			uf_html(out, "V%zu", (size_t)HEIGHT);
	}
	uf_html(out, "\"/>");
}

void uf_chart(FILE *out, const char *label, struct uf_samples area, struct uf_samples line,
	      double top)
{
	uf_html(out,
		"<svg viewBox=\"0 0 %zu %zu\" preserveAspectRatio=\"none\" role=\"img\" "
		"aria-label=\"%s\">",
		(size_t)WIDTH, (size_t)HEIGHT, label);
	draw(out, area, top, true);
	draw(out, line, top, false);
	uf_html(out, "</svg>");
}
