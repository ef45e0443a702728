/* The monitors' handles. They keep no readings yet. */
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "k8s-sync/monitor/liaison.h"
#include "k8s-sync/monitor/serve.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct uf_monitors {
	int unused;
};
struct uf_liaison {
	int fd;
};

int uf_monitors_new(struct uf_monitors **monitors, struct uf_error *err)
{
	*monitors = calloc(1, sizeof(**monitors));
	return *monitors ? 0 : uf_no_memory(err);
}
void uf_monitors_free(struct uf_monitors *monitors)
{
	free(monitors);
}
void uf_monitors_configure(struct uf_monitors *monitors, const struct uf_config *config)
{
}
int uf_monitor_open(struct uf_monitors *monitors, enum uf_monitor_scope scope, const char *cluster,
		    struct uf_monitor **monitor, struct uf_error *err)
{
	*monitor = (void *)monitors;
	return 0;
}
void uf_monitor_close(struct uf_monitor *monitor)
{
}
void uf_monitor_set_layout(struct uf_monitor *monitor, struct uf_layout *layout)
{
	uf_arena_free(&layout->arena);
}
void uf_monitor_set_interval(struct uf_monitor *monitor, int64_t interval_ms)
{
}
void uf_monitor_feed(struct uf_monitor *monitor, const struct uf_reading *reading)
{
}
void uf_monitor_feed_pauses(struct uf_monitor *monitor, const struct uf_pause_reading *reading)
{
}
void uf_monitor_feed_module(struct uf_monitor *monitor, const struct uf_module_reading *reading)
{
}
void uf_monitor_feed_sensors(struct uf_monitor *monitor, const char *object,
			     struct uf_sensors sensors)
{
}
void uf_monitor_set_problem(struct uf_monitor *monitor, const char *problem)
{
}
int uf_liaison_open(struct uf_monitors *monitors, enum uf_monitor_scope scope, const char *cluster,
		    struct uf_liaison **liaison, struct uf_error *err)
{
	*liaison = malloc(sizeof(**liaison));
	if (!*liaison)
		return uf_no_memory(err);
	(*liaison)->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	return 0;
}
void uf_liaison_close(struct uf_liaison *liaison)
{
	if (liaison)
		close(liaison->fd);
	free(liaison);
}
int uf_liaison_fd(const struct uf_liaison *liaison)
{
	return liaison->fd;
}
bool uf_liaison_has_news(const struct uf_liaison *liaison)
{
	return false;
}
int uf_liaison_take(struct uf_liaison *liaison, struct uf_arena *arena,
		    struct uf_owned_symptoms *symptoms)
{
	return -EAGAIN;
}
int uf_liaison_restore(struct uf_liaison *liaison, struct uf_owned_symptoms stored)
{
	return 0;
}
void uf_liaison_set_groups(struct uf_liaison *liaison, struct uf_group_input *input)
{
	uf_arena_free(&input->arena);
}
void uf_liaison_set_alarms(struct uf_liaison *liaison, struct uf_alarm_counts *counts)
{
	uf_arena_free(&counts->arena);
}
struct uf_scrape *uf_scrape_open(struct uf_monitors *monitors)
{
	return (void *)monitors;
}
void uf_scrape_close(struct uf_scrape *scrape)
{
}
ssize_t uf_scrape_read(struct uf_scrape *scrape, char *buffer, size_t size)
{
	return 0;
}
unsigned int uf_monitors_answer(struct uf_monitors *monitors, const char *route,
				struct uf_pairs query, FILE *body)
{
	fputs("{\"items\":[]}\n", body);
	return 200;
}
