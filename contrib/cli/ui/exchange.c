#include "contrib/cli/ui/exchange.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/base/text.h"

const char *uf_exchange_argument(const struct uf_exchange *exchange, const char *key)
{
	return uf_or(uf_pairs_get(exchange->request.query, key), NULL);
}

void uf_exchange_send(struct uf_exchange *exchange, const char *type, struct uf_buffer body)
{
	static const char no_memory[] = "{\"error\":\"out of memory\"}\n";
	struct uf_web_reply *reply = &exchange->reply;

	uf_buffer_free(&reply->body);
	reply->status = UF_WEB_OK;
	reply->type = type;
	reply->body = body;
	if (body.bytes && !exchange->arena.failed)
		return;
	uf_buffer_free(&reply->body);
	*reply = (struct uf_web_reply){ UF_WEB_SERVER_ERROR, UF_WEB_JSON, .fd = -1 };
	uf_buffer_add(&reply->body, no_memory, strlen(no_memory));
}

void uf_exchange_send_copy(struct uf_exchange *exchange, const char *type, const char *bytes,
			   size_t length)
{
	struct uf_buffer copy = { 0 };

	if (bytes)
		uf_buffer_add(&copy, bytes, length);
	uf_exchange_send(exchange, type, copy);
}

void uf_exchange_send_sheet(struct uf_exchange *exchange, struct uf_sheet *sheet)
{
	uf_exchange_send(exchange, UF_WEB_JSON, uf_sheet_finish(sheet));
}

void uf_exchange_send_error(struct uf_exchange *exchange, enum uf_web_status status,
			    const char *format, ...)
{
	char raw[1024], clean[sizeof(raw)];
	struct uf_sheet sheet = { 0 };
	va_list args;

	va_start(args, format);
	vsnprintf(raw, sizeof(raw), format, args);
	va_end(args);
	uf_text_clean_into(clean, sizeof(clean), raw, strlen(raw));
	uf_sheet_put_text(&sheet, "error", clean);
	uf_exchange_send_sheet(exchange, &sheet);
	if (exchange->reply.status == UF_WEB_OK)
		exchange->reply.status = status;
}

/* cJSON would cut the string short there, and so name something else. */
static bool escapes_nul(const char *json)
{
	for (; (json = strchr(json, '\\')) && json[1]; json += 2)
		if (uf_after(json, "\\u0000"))
			return true;
	return false;
}

cJSON *uf_exchange_read_json(struct uf_exchange *exchange)
{
	const struct uf_buffer *body = &exchange->request.body;
	const char *text = body->length ? body->bytes : "{}";
	bool has_nul = strlen(text) < body->length || escapes_nul(text);
	cJSON *json = has_nul ? NULL : cJSON_ParseWithOpts(text, NULL, true);

	if (cJSON_IsObject(json))
		return json;
	cJSON_Delete(json);
	uf_exchange_send_error(exchange, UF_WEB_BAD_REQUEST, "the body %s",
			       has_nul ? "holds a NUL" : "is not a JSON object");
	return NULL;
}

void uf_exchange_end(struct uf_exchange *exchange)
{
	if (exchange->release)
		exchange->release(exchange);
	if (exchange->sink >= 0)
		close(exchange->sink);
	if (exchange->reply.fd >= 0)
		close(exchange->reply.fd);
	uf_buffer_free(&exchange->request.body);
	uf_buffer_free(&exchange->reply.body);
	uf_arena_free(&exchange->arena);
}
