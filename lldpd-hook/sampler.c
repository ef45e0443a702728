#include "lldpd-hook/sampler.h"

#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "k8s-sync/clock.h"
#include "k8s-sync/thread.h"

int uf_sampler_open(struct uf_sampler *sampler, struct uf_error *err)
{
	*sampler = (struct uf_sampler){ .done_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };
	return sampler->done_fd < 0 ? uf_fail(err, -errno, "eventfd: %m") : 0;
}

static void *take(void *context)
{
	struct uf_sampler *sampler = context;

	sampler->sample = uf_sample_take(&sampler->order);
	eventfd_write(sampler->done_fd, 1);
	return NULL;
}

int uf_sampler_begin(struct uf_sampler *sampler, const struct uf_roster *roster,
		     const struct uf_config *config, enum uf_sample_subject subject,
		     struct uf_error *err)
{
	struct uf_sample_order *order = &sampler->order;
	struct uf_arena *arena = &order->roster.arena;

	*order = (struct uf_sample_order){ .roster = uf_roster_clone(roster),
					   .detail = config->telemetry.detail,
					   .subject = subject,
					   .clock = uf_monotonic_ms };
	order->sysfs_root = uf_strdup(arena, config->sysfs_root);
	order->proc_root = uf_strdup(arena, config->telemetry.proc_root);

	int rc = arena->failed ? -ENOMEM
			       : uf_thread_start(&sampler->thread, "uf-sampler", take, sampler);

	sampler->busy = !rc;
	if (!rc)
		return 0;
	uf_arena_free(arena);
	return uf_fail(err, rc, "cannot start a thread: %s", strerror(-rc));
}

static struct uf_sample join(struct uf_sampler *sampler)
{
	pthread_join(sampler->thread, NULL);
	uf_arena_free(&sampler->order.roster.arena);
	sampler->busy = false;
	return sampler->sample;
}

bool uf_sampler_collect(struct uf_sampler *sampler, struct uf_sample *sample)
{
	eventfd_t count;

	if (!sampler->busy || eventfd_read(sampler->done_fd, &count))
		return false;
	*sample = join(sampler);
	return true;
}

void uf_sampler_close(struct uf_sampler *sampler)
{
	if (sampler->busy) {
		sampler->order.cancelled = true;

		struct uf_sample sample = join(sampler);

		uf_arena_free(&sample.arena);
	}
	if (sampler->done_fd >= 0)
		close(sampler->done_fd);
}
