#include "k8s-sync/events/notice.h"

#include "common/base/text.h"
#include "k8s-sync/codec.h"

static struct uf_end clean_end(struct uf_arena *arena, struct uf_end end)
{
	return (struct uf_end){ .device = uf_text_clean(arena, end.device),
				.id = uf_text_clean(arena, end.id),
				.port = uf_text_clean(arena, end.port) };
}

struct uf_notice *uf_notice_new(const struct uf_event *event)
{
	struct uf_arena arena = { 0 };
	struct uf_notice *notice = UF_NEW(&arena, struct uf_notice, 1);
	size_t n_hosts = MIN(event->hosts.n, UF_EVENT_HOST_LIMIT);
	char message[UF_MESSAGE_LIMIT + 1];

	if (!notice)
		return NULL;
	uf_text_clean_into(message, sizeof(message), uf_or(event->message, ""), SIZE_MAX);
	notice->event = (struct uf_event){
		.id = uf_strdup(&arena, event->id),
		.at_ms = event->at_ms,
		.reporter = uf_text_clean(&arena, event->reporter),
		.cluster = uf_text_clean(&arena, event->cluster),
		.kind = uf_text_clean(&arena, event->kind),
		.severity = MAX(event->severity, UF_INFO),
		.fabric = uf_text_clean(&arena, event->fabric),
		.at = clean_end(&arena, event->at),
		.peer = clean_end(&arena, event->peer),
		.switch_endpoint = uf_text_clean(&arena, event->switch_endpoint),
		.alarm = uf_text_clean(&arena, event->alarm),
		.rule = uf_text_clean(&arena, event->rule),
		.maintenance = uf_text_clean(&arena, event->maintenance),
		.message = uf_strdup(&arena, message),
	};
	UF_RESERVE(&arena, &notice->event.hosts, n_hosts);
	for (size_t i = 0; i < n_hosts; i++)
		uf_strings_add(&arena, &notice->event.hosts,
			       uf_text_clean(&arena, event->hosts.items[i]));
	if (arena.failed) {
		uf_arena_free(&arena);
		return NULL;
	}
	notice->arena = arena;
	return uf_notice_share(notice);
}

struct uf_notice *uf_notice_share(struct uf_notice *notice)
{
	notice->holders++;
	return notice;
}

void uf_notice_release(struct uf_notice *notice)
{
	if (notice && !--notice->holders)
		uf_arena_free(&notice->arena);
}

char *uf_json_line(struct uf_arena *arena, cJSON *json)
{
	char *text = cJSON_PrintUnformatted(json), *line = uf_strdup(arena, text);

	arena->failed |= !text;
	cJSON_free(text);
	cJSON_Delete(json);
	return line;
}

char *uf_event_line(struct uf_arena *arena, const struct uf_event *event)
{
	return uf_json_line(arena, uf_encode(&uf_event_schema, event, UF_ENCODE_PLAIN));
}
