/* One request of the web view and its reply, apart from the library that carries them.
 *
 * In this folder a function that takes an exchange and returns bool has, when that is false,
 * already replied with the reason. */
#pragma once

#include "common/base/error.h"
#include "common/model/resources.h"
#include "contrib/cli/ui/sheet.h"

enum uf_web_status {
	UF_WEB_OK = 200,
	UF_WEB_BAD_REQUEST = 400,
	UF_WEB_UNAUTHORIZED = 401,
	UF_WEB_FORBIDDEN = 403,
	UF_WEB_NOT_FOUND = 404,
	UF_WEB_WRONG_METHOD = 405,
	UF_WEB_CONFLICT = 409,
	UF_WEB_LENGTH_REQUIRED = 411,
	UF_WEB_TOO_LARGE = 413,
	UF_WEB_SERVER_ERROR = 500,
	UF_WEB_BAD_GATEWAY = 502,
	UF_WEB_UNAVAILABLE = 503,
	UF_WEB_TIMEOUT = 504,
};

/* Its text is decoded, and untrusted. */
struct uf_web_request {
	const char *method, *path;
	struct uf_pairs query;
	const char *host, *origin, *authorization; /* Those headers, or NULL. */
	uint64_t length;			   /* Of the body, as announced. */
	struct uf_buffer body;			   /* Unless it went to 'sink'. */
};

struct uf_web_reply {
	enum uf_web_status status; /* 0 until there is a reply. */
	const char *type;
	const char *file_name; /* To save it as, or NULL. */
	const char *policy;    /* In place of the page's content security policy. */
	bool lasting;	       /* A browser may keep it. */
	struct uf_buffer body;
	int fd; /* Unless it is -1, an open file of 'size' bytes that is the body. */
	uint64_t size;
};

struct uf_exchange {
	struct uf_arena arena; /* It lasts as long as the exchange. */
	struct uf_web_request request;
	struct uf_web_reply reply;
	const struct uf_route *route;
	int sink; /* Unless it is -1, the file that takes the request's body. */

	/* Whoever holds on to an exchange sets these. 'release' is called last, also if the client
	 * has left with no reply, and must make the holder forget the exchange. */
	void (*release)(struct uf_exchange *exchange);
	void *holder;
};

/* Returns the query's argument 'key', or NULL if it is absent or empty. */
const char *uf_exchange_argument(const struct uf_exchange *exchange, const char *key);

/* Replies with 'body', which it takes. Bytes that are NULL stand for a failed allocation. */
void uf_exchange_send(struct uf_exchange *exchange, const char *type, struct uf_buffer body);
void uf_exchange_send_copy(struct uf_exchange *exchange, const char *type, const char *bytes,
			   size_t length);

/* Finishes 'sheet', and replies with it. */
void uf_exchange_send_sheet(struct uf_exchange *exchange, struct uf_sheet *sheet);

/* Replies {"error": TEXT}, and yields false. */
#define uf_exchange_refuse(exchange, status, ...) \
	(uf_exchange_send_error(exchange, status, __VA_ARGS__), false)
void uf_exchange_send_error(struct uf_exchange *exchange, enum uf_web_status status,
			    const char *format, ...) UF_PRINTF(3, 4);

/* Returns the body as a JSON object for the caller to delete, or refuses and returns NULL. No body
 * is like an empty object. */
cJSON *uf_exchange_read_json(struct uf_exchange *exchange);

/* Calls 'release', and frees and closes all that the exchange has. */
void uf_exchange_end(struct uf_exchange *exchange);

#define UF_WEB_JSON "application/json"
