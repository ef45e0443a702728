/* Takes samples on a thread that lasts for one, so that slow firmware holds up nothing else. One
 * thread calls these functions. */
#pragma once

#include <pthread.h>

#include "common/host/sample.h"

struct uf_sampler {
	int done_fd; /* Readable when there is a sample to collect. */
	bool busy;
	pthread_t thread;
	struct uf_sample_order order;
	struct uf_sample sample;
};

int uf_sampler_open(struct uf_sampler *sampler, struct uf_error *err);

/* It waits for a read that is under way, and for no more. */
void uf_sampler_close(struct uf_sampler *sampler);

/* Copies what it needs. It must not be busy. */
int uf_sampler_begin(struct uf_sampler *sampler, const struct uf_roster *roster,
		     const struct uf_config *config, enum uf_sample_subject subject,
		     struct uf_error *err);

/* Returns false if no sample is ready. The caller owns '*sample', and checks its arena. */
bool uf_sampler_collect(struct uf_sampler *sampler, struct uf_sample *sample);
