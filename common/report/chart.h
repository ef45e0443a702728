/* Charts, as SVG for a page of HTML. */
#pragma once

#include <stdio.h>

#include "common/base/list.h"

struct uf_samples UF_LIST(double); /* Oldest first. One that is negative is not known. */

/* Returns the greatest, or a negative number if none is known. */
double uf_samples_peak(struct uf_samples samples);

/* Draws 'area' filled and 'line' above it, from 0 to 'top'. Either may be empty. What is not known
 * leaves a gap. 'label' is for those who cannot see it. */
void uf_chart(FILE *out, const char *label, struct uf_samples area, struct uf_samples line,
	      double top);
