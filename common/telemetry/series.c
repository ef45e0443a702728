#include "common/telemetry/series.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/telemetry/families.h"

enum {
	PIECE_BYTES = 24 << 10,
	PIECE_VISITS = 4096,
	/* A family's description and one sample, with each label at its longest. */
	LINE_ROOM = 1024 + 10 * UF_METRIC_VALUE_ROOM,
};

struct writer {
	struct uf_visit visit;
	struct uf_series_cursor *cursor;
	const struct uf_family *family;
	size_t item;
	bool failed;
	/* The name and the labels that all series of this family and ledger share. */
	char head[256 + 2 * UF_METRIC_VALUE_ROOM];
	size_t head_length;
};

#define PUT(out, literal) ((char *)mempcpy(out, literal, sizeof(literal) - 1))

/* Every label leaves its value open, for the next to close. */
static char *put_label(char *out, const char *name, const char *value)
{
	if (!value)
		return out;
	out = stpcpy(PUT(out, "\","), name);
	return uf_metric_escape(PUT(out, "=\""), value);
}

static char *put_port(char *out, const struct uf_directory *directory,
		      const struct uf_link_end *port)
{
	out = stpcpy(PUT(out, "\",device=\""), directory->devices.items[port->device].label);
	out = uf_metric_escape(PUT(out, "\",port=\""), uf_or(port->name, ""));
	if (port->peer_device != UF_NO_DEVICE)
		out = stpcpy(PUT(out, "\",peer_device=\""),
			     directory->devices.items[port->peer_device].label);
	if (port->peer_port)
		out = uf_metric_escape(PUT(out, "\",peer_port=\""), port->peer_port);
	return stpcpy(PUT(out, "\",tier=\""), uf_tier_name(port->tier));
}

static void render_head(struct writer *writer)
{
	const struct uf_ledger *ledger = writer->visit.ledger;
	char *out = stpcpy(writer->head, writer->family->metric.name);

	out = uf_metric_escape(PUT(out, "{fabric=\""), uf_or(ledger->directory.fabric, ""));
	if (ledger->settings.names_cluster)
		out = put_label(out, "kube_cluster", ledger->cluster);
	if (writer->family->subject != UF_OF_PORT)
		out = put_label(out, "source", uf_scope_name(ledger->scope));
	writer->head_length = out - writer->head;
}

/* Writes all but the value, and returns its place, or NULL. */
static char *start_sample(struct writer *writer)
{
	struct uf_series_cursor *cursor = writer->cursor;
	const struct uf_metric *metric = &writer->family->metric;
	const struct uf_visit *visit = &writer->visit;

	if (cursor->room - cursor->length < LINE_ROOM) {
		size_t room = cursor->room + PIECE_BYTES + (size_t)2 * LINE_ROOM;
		char *text = realloc(cursor->text, room);

		if (!text) {
			writer->failed = true;
			return NULL;
		}
		cursor->text = text;
		cursor->room = room;
	}

	char *out = cursor->text + cursor->length;

	if (!cursor->described)
		out += snprintf(out, LINE_ROOM, "# HELP %s %s\n# TYPE %s %s\n", metric->name,
				metric->help, metric->name, uf_metric_type(metric));
	cursor->described = true;
	out = mempcpy(out, writer->head, writer->head_length);
	switch (writer->family->subject) {
	case UF_OF_SOURCE:
		break;
	case UF_OF_TIER:
		out = put_label(out, "tier", uf_tier_name(writer->item));
		break;
	case UF_OF_GROUP:
		out = put_label(out, "group", visit->group->name);
		break;
	case UF_OF_DEVICE:
		out = put_label(out, "device", visit->device->name);
		out = put_label(out, "kind", uf_device_kind_name(visit->device->kind));
		break;
	case UF_OF_PORT:
		out = put_port(out, &visit->ledger->directory, visit->port);
		break;
	}
	for (size_t i = 0; i < UF_COUNT(visit->labels); i++)
		out = put_label(out, visit->labels[i].name, visit->labels[i].value);
	return PUT(out, "\"} ");
}

/* printf() would take longer than all the rest of a line. */
void uf_visit_count(struct uf_visit *visit, uint64_t value)
{
	struct writer *writer = (struct writer *)visit;
	char digits[21], *end = digits + sizeof(digits), *first = end, *out = start_sample(writer);

	if (!out)
		return;
	*--first = '\n';
	do
		*--first = (char)('0' + value % 10);
	while (value /= 10);
	writer->cursor->length = (char *)mempcpy(out, first, end - first) - writer->cursor->text;
}

/* With up to nine decimals. */
void uf_visit_real(struct uf_visit *visit, double value)
{
	struct writer *writer = (struct writer *)visit;

	if (!(fabs(value) < 1e19))
		return;
	if (value >= 0 && (value >= 1e9 || value == (double)(uint64_t)value)) {
		uf_visit_count(visit, (uint64_t)value);
		return;
	}

	char *out = start_sample(writer);
	uint64_t billionths = (uint64_t)(MIN(fabs(value), 1e9) * 1e9 + 0.5);
	char digits[24], *end = digits + sizeof(digits), *first = end;

	if (!out)
		return;
	for (int place = 0; place <= 9 || billionths; place++, billionths /= 10) {
		if (place == 9 && first != end)
			*--first = '.';
		if (billionths % 10 || first != end || place >= 9)
			*--first = (char)('0' + billionths % 10);
	}
	if (value < 0)
		*out++ = '-';
	out = mempcpy(out, first, end - first);
	writer->cursor->length = PUT(out, "\n") - writer->cursor->text;
}

static size_t count_items(const struct uf_ledger *ledger, const struct uf_family *family)
{
	if (!ledger->directory.ports.n || family->detail > ledger->settings.detail ||
	    (family->needs && !(family->needs & ledger->given)))
		return 0;
	switch (family->subject) {
	case UF_OF_SOURCE:
		return 1;
	case UF_OF_TIER:
		return ledger->scope == UF_MONITOR_HOST ? 0 : UF_N_TIERS;
	case UF_OF_GROUP:
		return ledger->groups.n;
	case UF_OF_DEVICE:
		return ledger->directory.devices.n;
	default:
		return ledger->directory.ports.n;
	}
}

/* A switch that is only a peer would show a part of its traffic as the whole. */
static bool has_series(const struct uf_device *device)
{
	return device->is_read ? device->kind == UF_PEER_SWITCH || device->kind == UF_PEER_HOST
			       : device->kind == UF_PEER_HOST && device->usage.ports;
}

static void visit_item(struct writer *writer, size_t item)
{
	struct uf_visit *visit = &writer->visit;
	const struct uf_ledger *ledger = visit->ledger;

	writer->item = item;
	switch (writer->family->subject) {
	case UF_OF_SOURCE:
		break;
	case UF_OF_TIER:
		visit->usage = &ledger->tiers[item];
		break;
	case UF_OF_GROUP:
		visit->group = &ledger->groups.items[item];
		visit->usage = &visit->group->usage;
		visit->sums = visit->group->sums;
		break;
	case UF_OF_DEVICE:
		visit->device = &ledger->directory.devices.items[item];
		visit->usage = &visit->device->usage;
		visit->sums = visit->device->sums;
		if (!has_series(visit->device))
			return;
		break;
	case UF_OF_PORT:
		visit->port = &ledger->directory.ports.items[item];
		if (visit->port->mirrored || visit->port->unlisted)
			return;
		break;
	}
	memset(visit->labels, 0, sizeof(visit->labels));
	writer->family->write(visit, writer->family->which);
}

/* The names by which the items of a family are in order. */
static const char *name_of(const struct uf_ledger *ledger, enum uf_subject subject, size_t item,
			   const char **port)
{
	*port = "";
	if (subject == UF_OF_GROUP)
		return uf_or(ledger->groups.items[item].name, "");
	if (subject == UF_OF_PORT) {
		*port = uf_or(ledger->directory.ports.items[item].name, "");
		item = ledger->directory.ports.items[item].device;
	}
	return ledger->directory.devices.items[item].name;
}

/* So that no series is written twice, and none that stayed is missed. */
static size_t find_place(const struct uf_series_cursor *cursor, const struct uf_ledger *ledger,
			 enum uf_subject subject, size_t n)
{
	size_t low = 0, high = n;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const char *port, *name = name_of(ledger, subject, middle, &port);
		int order = subject == UF_OF_GROUP ? strcmp(name, cursor->name)
						   : uf_text_compare_natural(name, cursor->name);

		if ((order ? order : uf_text_compare_natural(port, cursor->port)) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Returns whether it came to the end of this ledger's part of the family. */
static bool write_part(struct writer *writer, size_t *visits)
{
	struct uf_series_cursor *cursor = writer->cursor;
	const struct uf_ledger *ledger = writer->visit.ledger;
	enum uf_subject subject = writer->family->subject;
	size_t n = count_items(ledger, writer->family);

	if (cursor->item && cursor->edition != ledger->edition)
		cursor->item = find_place(cursor, ledger, subject, n);
	if (cursor->item < n)
		render_head(writer);
	while (cursor->item < n) {
		visit_item(writer, cursor->item++);
		if ((++*visits < PIECE_VISITS && cursor->length < PIECE_BYTES) ||
		    subject < UF_OF_GROUP)
			continue;

		const char *port, *name = name_of(ledger, subject, cursor->item - 1, &port);

		snprintf(cursor->name, sizeof(cursor->name), "%s", name);
		snprintf(cursor->port, sizeof(cursor->port), "%s", port);
		cursor->edition = ledger->edition;
		return false;
	}
	return true;
}

int uf_series_next(struct uf_series_cursor *cursor, struct uf_ledger *const *ledgers,
		   size_t n_ledgers, int64_t now_ms)
{
	struct writer writer = { .visit.now_ms = now_ms, .cursor = cursor };
	size_t visits = 0;

	cursor->length = 0;
	for (size_t i = 0; i < n_ledgers; i++)
		if (!cursor->started || ledgers[i]->summed_edition != ledgers[i]->edition)
			uf_ledger_summarize(ledgers[i], now_ms);
	cursor->started = true;
	for (; cursor->family < uf_n_families; cursor->family++) {
		writer.family = &uf_families[cursor->family];
		for (; cursor->ledger < n_ledgers; cursor->ledger++) {
			writer.visit.ledger = ledgers[cursor->ledger];
			if (!write_part(&writer, &visits))
				return writer.failed ? -ENOMEM : 0;
			cursor->item = 0;
		}
		cursor->ledger = 0;
		cursor->described = false;
	}
	cursor->done = true;
	return writer.failed ? -ENOMEM : 0;
}

void uf_series_close(struct uf_series_cursor *cursor)
{
	free(cursor->text);
	cursor->text = NULL;
}
