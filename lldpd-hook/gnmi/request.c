#include "lldpd-hook/gnmi/request.h"

#include <string.h>

#include "common/base/list.h"
#include "lldpd-hook/gnmi/frames.h"
#include "lldpd-hook/gnmi/gnmi.pb-c.h"

struct elems UF_LIST(Gnmi__PathElem *);
struct paths UF_LIST(Gnmi__Path *);
struct subscriptions UF_LIST(Gnmi__Subscription *);

static void *new_message(struct uf_arena *arena, const ProtobufCMessageDescriptor *descriptor)
{
	void *message = uf_alloc(arena, 1, descriptor->sizeof_message);

	if (message)
		protobuf_c_message_init(descriptor, message);
	return message;
}

static void add_wildcard(struct uf_arena *arena, Gnmi__PathElem *list, const char *step)
{
	Gnmi__Key *key = new_message(arena, &gnmi__key__descriptor);

	list->key = UF_NEW(arena, Gnmi__Key *, 1);
	if (!key || !list->key)
		return;
	key->name = uf_strndup(arena, step + 1, strlen(step) - 2);
	key->value = (char *)"*";
	list->key[list->n_key++] = key;
}

static Gnmi__Path *path_of(struct uf_arena *arena, const char *text)
{
	struct uf_strings steps = uf_strings_split(arena, text, "/");
	Gnmi__Path *path = new_message(arena, &gnmi__path__descriptor);
	Gnmi__PathElem *elem = NULL;
	struct elems elems = { 0 };

	UF_EACH (step, steps) {
		if (elem && **step == '[') {
			add_wildcard(arena, elem, *step);
		} else if ((elem = new_message(arena, &gnmi__path_elem__descriptor))) {
			elem->name = (char *)*step;
			UF_APPEND(arena, &elems, elem);
		}
	}
	if (path) {
		path->elem = elems.items;
		path->n_elem = elems.n;
	}
	return path;
}

/* Returns how much of the rule's path is asked for, which may be none. */
static size_t asked_length(const struct uf_rule *rule, enum uf_scope scope)
{
	bool own = uf_is_own_fact(rule->fact);

	if ((rule->extra && scope != UF_ASK_ALL) || (own && scope == UF_ASK_PORTS_ONLY))
		return 0;
	if (own && scope == UF_ASK_OWN_WHOLE)
		return strrchr(rule->path, '/') - rule->path;
	return strcspn(rule->path, "*");
}

static void subscribe_to(struct uf_arena *arena, struct subscriptions *all, const char *path,
			 bool sampled)
{
	Gnmi__Subscription *one = new_message(arena, &gnmi__subscription__descriptor);

	if (!one)
		return;
	one->path = path_of(arena, path);
	one->mode = sampled ? GNMI__MODE__SAMPLE : GNMI__MODE__ON_CHANGE;
	one->sample_interval = sampled ? UF_BEAT_SECONDS * UINT64_C(1000000000) : 0;
	UF_APPEND(arena, all, one);
}

static struct subscriptions subscriptions_of(struct uf_arena *arena, const struct uf_rule *rules,
					     enum uf_way way, enum uf_scope scope)
{
	struct subscriptions all = { 0 };
	struct uf_strings asked = { 0 };

	for (const struct uf_rule *rule = rules; rule->path; rule++) {
		const char *text = uf_strndup(arena, rule->path, asked_length(rule, scope));

		if (!text || !*text || uf_strings_have(asked, text))
			continue;
		uf_strings_add(arena, &asked, text);
		subscribe_to(arena, &all, text, way == UF_BY_SAMPLE || uf_is_own_fact(rule->fact));
	}
	return all;
}

static struct uf_gnmi_request pack(struct uf_arena *arena, const char *method,
				   const ProtobufCMessage *message)
{
	size_t size = arena->failed ? 0 : protobuf_c_message_get_packed_size(message);
	uint8_t *body = uf_alloc(arena, UF_FRAME_HEADER + size, 1);

	if (arena->failed)
		return (struct uf_gnmi_request){ 0 };
	uf_frame_write_header(body, size);
	protobuf_c_message_pack(message, body + UF_FRAME_HEADER);
	return (struct uf_gnmi_request){ method, body, UF_FRAME_HEADER + size };
}

static struct uf_gnmi_request ask(struct uf_arena *arena, const char *target, enum uf_way way,
				  struct subscriptions subscriptions)
{
	Gnmi__SubscribeRequest subscribe = GNMI__SUBSCRIBE_REQUEST__INIT;
	Gnmi__SubscriptionList list = GNMI__SUBSCRIPTION_LIST__INIT;
	Gnmi__GetRequest get = GNMI__GET_REQUEST__INIT;
	Gnmi__Path prefix = GNMI__PATH__INIT;
	struct paths paths = { 0 };

	prefix.target = (char *)target;
	get.prefix = list.prefix = target ? &prefix : NULL;
	get.encoding = list.encoding = GNMI__ENCODING__JSON_IETF;
	if (way != UF_BY_GET) {
		list.subscription = subscriptions.items;
		list.n_subscription = subscriptions.n;
		subscribe.subscribe = &list;
		return pack(arena, "Subscribe", &subscribe.base);
	}
	UF_EACH (one, subscriptions)
		UF_APPEND(arena, &paths, (*one)->path);
	get.path = paths.items;
	get.n_path = paths.n;
	return pack(arena, "Get", &get.base);
}

struct uf_gnmi_request uf_gnmi_request(struct uf_arena *arena, const struct uf_dialect *dialect,
				       enum uf_way way, enum uf_scope scope)
{
	return ask(arena, dialect->target, way,
		   subscriptions_of(arena, dialect->rules, way, scope));
}

struct uf_gnmi_request uf_gnmi_request_topics(struct uf_arena *arena,
					      const struct uf_dialect *dialect, enum uf_way way,
					      unsigned topics)
{
	struct subscriptions all = { 0 };
	const char *target = NULL;

	for (size_t i = 0; dialect->topics[i].path; i++) {
		if (topics & 1U << i) {
			subscribe_to(arena, &all, dialect->topics[i].path, true);
			target = dialect->topics[i].target;
		}
	}
	return ask(arena, target, way, all);
}
