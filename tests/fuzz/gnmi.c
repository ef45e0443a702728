/* The target for a switch's replies, from their bytes to the body of a request. */
#include "lldpd-hook/gnmi/inquiry.h"
#include "lldpd-hook/gnmi/readings.h"
#include "lldpd-hook/gnmi/session.h"
#include "lldpd-hook/gnmi/status.h"
#include "tests/fuzz/fuzz.h"

enum { PIECE = 61, PAUSE_MS = 300 };

/* What has been written once must not be written again. */
static void publish(struct input *input, const struct uf_sighting *sighting,
		    struct uf_switch *device, int64_t now_ms)
{
	const struct uf_name_index nodes = { 0 };
	const struct uf_census census = { .nodes = &nodes };
	const struct uf_status_input facts = {
		sighting,	  &device->status,
		&census,	  .forget_after_ms = UF_HOUR,
		.now_ms = now_ms, .wall_ms = INT64_C(1700000000000),
	};

	device->status = uf_gnmi_status(&input->arena, &facts).status;
	uf_adopt(&input->arena, &uf_switch_status_schema, &device->status);
	check_body(&uf_switch_kind, device);
	require(device->status.ports.n <= UF_PORT_LIMIT);

	struct uf_switch_status again = uf_gnmi_status(&input->arena, &facts).status;

	require(uf_equal(&uf_switch_status_schema, &again, &device->status));
}

/* Takes the same bytes for the answer to every topic. Returns whether they hold counters. */
static bool sample(const struct uf_dialect *dialect, enum uf_way way, const char *bytes,
		   size_t size)
{
	struct uf_inquiry inquiry = { .sample = { dialect, .asked = ~0U }, .way = way };

	uf_inquiry_receive(&inquiry, bytes, size, UF_HOUR);

	struct uf_switch_readings all = uf_sample_readings(&inquiry.sample, 1, ~0U);

	require(all.sensors.n <= UF_SENSOR_LIMIT && all.counters.n <= UF_SHELF_LIMIT);
	UF_EACH (sensor, all.sensors)
		check_text(sensor->name);
	uf_inquiry_end(&inquiry);
	return all.counters.n;
}

/* A line has the dialect, the next has "Get" or anything else, and the rest is gRPC frames. */
bool fuzz_gnmi(struct input *input)
{
	const char *end = input->text + input->size;
	const struct uf_dialect *dialect = uf_dialect_find(input_line(input)) ?: &uf_sonic;
	struct uf_session session = { .table.dialect = dialect };
	struct uf_switch device = { .meta.name = "leaf-1" };
	int64_t now_ms = UF_HOUR;

	session.way = uf_same(input_line(input), "Get") ? UF_BY_GET : UF_BY_CHANGES;

	bool counts = sample(dialect, session.way, input->text, MAX(end - input->text, 0));

	require(uf_session_step(&session, now_ms).action == UF_SESSION_CALL);
	for (const char *at = input->text; at < end && session.state != UF_SESSION_RESTING;
	     at += MIN(PIECE, end - at)) {
		uf_session_receive(&session, at, MIN(PIECE, end - at), now_ms);
		now_ms += PAUSE_MS;

		struct uf_sighting *news = uf_session_step(&session, now_ms).news;

		if (news)
			publish(input, news, &device, now_ms);
		uf_sighting_free(news);
	}
	uf_session_close(&session);
	return counts || uf_condition_holds(device.status.conditions, UF_CONNECTED);
}
