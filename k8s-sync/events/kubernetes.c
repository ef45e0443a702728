/* A core v1 Event for each event, through a client of its own, so that none takes a stream from a
 * label.
 *
 * The server takes an Event about an object with no namespace only in "default", where we have no
 * rights. So the reference carries our namespace, although our kinds have none. */

#include <inttypes.h>

#include "common/base/text.h"
#include "common/model/names.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/events/channel.h"
#include "k8s-sync/kinds.h"

static const struct uf_kind event_kind = { "v1", "Event", "events", &uf_event_schema,
					   .namespaced = true };

struct subject {
	const struct uf_kind *kind;
	const char *name;
};

static const char *host_at(struct uf_end end)
{
	return end.id ? NULL : end.device;
}

/* For a source's events. An adapter with no host has a GUID too, but no name. */
static const char *switch_at(struct uf_arena *arena, struct uf_end end)
{
	uint64_t guid;

	if (!end.device || !uf_after(end.id, "0x") || !uf_guid_parse(end.id, &guid))
		return NULL;
	return uf_sprintf(arena, UF_IB_SWITCH_PREFIX "%016" PRIx64, guid);
}

static struct subject subject_of(struct uf_arena *arena, const struct uf_event *event)
{
	const struct subject subjects[] = {
		{ &uf_alarm_kind, event->alarm },
		{ &uf_maintenance_kind, event->maintenance },
		{ &uf_host_kind, host_at(event->at) },
		{ &uf_host_kind, host_at(event->peer) },
		{ &uf_switch_kind, event->switch_endpoint },
		{ &uf_switch_kind, switch_at(arena, event->at) },
		{ &uf_switch_kind, switch_at(arena, event->peer) },
		{ &uf_fabric_kind, uf_same(event->fabric, UF_ETHERNET) ? NULL : event->fabric },
	};

	for (size_t i = 0; i < UF_COUNT(subjects); i++)
		if (subjects[i].name && uf_is_object_name(subjects[i].name))
			return subjects[i];
	return (struct subject){ &uf_lease_kind, UF_LEADER_NAME };
}

static bool put(cJSON *object, const char *key, const char *text)
{
	return cJSON_AddStringToObject(object, key, text);
}

static bool put_metadata(struct uf_arena *arena, cJSON *metadata, const struct uf_event *event)
{
	return put(metadata, "name", uf_sprintf(arena, "unifabric.%s", event->id)) &&
	       put(cJSON_AddObjectToObject(metadata, "labels"), UF_EVENT_KEY,
		   uf_severity_name(event->severity)) &&
	       put(cJSON_AddObjectToObject(metadata, "annotations"), UF_EVENT_KEY,
		   uf_event_line(arena, event));
}

static bool put_subject(cJSON *reference, struct subject subject, const char *namespace)
{
	return put(reference, "apiVersion", subject.kind->api_version) &&
	       put(reference, "kind", subject.kind->name) && put(reference, "name", subject.name) &&
	       put(reference, "namespace", namespace);
}

static bool put_source(cJSON *source, const struct uf_destination *to)
{
	return put(source, "component", to->program) && put(source, "host", to->host);
}

static char *body_of(struct uf_arena *arena, const struct uf_event *event,
		     const struct uf_destination *to)
{
	static const struct uf_field times[] = {
		{ "firstTimestamp", offsetof(struct uf_event, at_ms), .type = UF_FIELD_TIME },
		{ "lastTimestamp", offsetof(struct uf_event, at_ms), .type = UF_FIELD_TIME },
		{ 0 },
	};
	cJSON *json =
		uf_encode(&(struct uf_schema){ sizeof(*event), times }, event, UF_ENCODE_PLAIN);
	bool ok = put_metadata(arena, cJSON_AddObjectToObject(json, "metadata"), event) &&
		  put_subject(cJSON_AddObjectToObject(json, "involvedObject"),
			      subject_of(arena, event), to->namespace) &&
		  put_source(cJSON_AddObjectToObject(json, "source"), to) &&
		  put(json, "type", event->severity == UF_INFO ? "Normal" : "Warning") &&
		  put(json, "reason", uf_or(event->kind, "")) &&
		  put(json, "message", event->message) && cJSON_AddNumberToObject(json, "count", 1);

	arena->failed |= !ok;
	return uf_json_line(arena, uf_kind_wrap(&event_kind, json));
}

static void keep_reply(void *kept, const struct uf_reply *reply)
{
	*(struct uf_reply *)kept = *reply;
	((struct uf_reply *)kept)->json = NULL;
}

static void disconnect(void *client)
{
	uf_client_close(client);
}

static int create(struct uf_attempt *attempt, struct uf_client *client, struct uf_error *err)
{
	struct uf_arena *arena = &attempt->arena;
	struct uf_reply reply = { .status = -1 };
	struct uf_request request = {
		.method = "POST",
		.path = uf_kind_path(arena, &event_kind, attempt->to->namespace, NULL),
		.body = body_of(arena, attempt->event, attempt->to),
		.timeout_ms = UF_SEND_TIMEOUT_MS - UF_SECOND, /* So that the client says why. */
		.on_reply = keep_reply,
		.context = &reply,
	};
	struct uf_call *call = arena->failed ? NULL : uf_client_send(client, &request);

	if (!call)
		return uf_no_memory(err);
	while (reply.status < 0) {
		int left_ms = uf_attempt_time_left(attempt);

		if (!left_ms) {
			uf_call_cancel(call);
			return uf_fail(err, -ETIMEDOUT, "%s did not answer in time",
				       uf_client_server(client));
		}
		uf_client_poll(client, attempt->wake_fd, left_ms);
	}
	/* A conflict shows that an earlier attempt arrived after all. */
	if (uf_reply_ok(&reply) || reply.status == 409)
		return 0;
	attempt->retry_after_ms = reply.retry_after_ms;
	uf_kind_explain(&event_kind, client, &reply, err);
	return uf_status_refuses_event(reply.status) ? -EBADMSG : -EIO;
}

static int send_event(struct uf_attempt *attempt, struct uf_error *err)
{
	const struct uf_destination *to = attempt->to;
	struct uf_client_options options = { to->kubeconfig, to->context, .program = to->program };
	struct uf_client *client = *attempt->connection;
	int rc = client ? 0 : uf_client_open(&options, &client, err);

	if (rc < 0)
		return rc;
	*attempt->connection = client;
	return create(attempt, client, err);
}

/* What makes an event often takes a label too, and that is to have the server to itself. */
const struct uf_channel uf_kubernetes_channel = {
	.name = "kubernetes",
	.pace = { .quiet_ms = UF_SECOND,
		  .hold_ms = 5 * UF_SECOND,
		  .burst = 100,
		  .interval_ms = 500 },
	.send = send_event,
	.disconnect = disconnect,
};
