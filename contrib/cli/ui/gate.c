#include "contrib/cli/ui/gate.h"

#include <bsd/stdlib.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"
#include "k8s-sync/http/loopback.h"

#define BEARER "Bearer "

struct uf_token uf_token_draw(void)
{
	uint8_t bytes[UF_TOKEN_LENGTH / 2];
	struct uf_token token;

	arc4random_buf(bytes, sizeof(bytes));
	for (size_t i = 0; i < sizeof(bytes); i++)
		snprintf(token.text + 2 * i, sizeof("ff"), "%02x", bytes[i]);
	return token;
}

/* Whether 'given' is the token, followed by 'end'. */
static bool is_token(const struct uf_token *token, const char *given, char end)
{
	volatile unsigned char difference = 0;

	if (!given || strnlen(given, UF_TOKEN_LENGTH) < UF_TOKEN_LENGTH)
		return false;
	for (size_t i = 0; i < UF_TOKEN_LENGTH; i++)
		difference |= given[i] ^ token->text[i];
	return !difference && given[UF_TOKEN_LENGTH] == end;
}

static bool bears(const struct uf_token *token, const struct uf_web_request *request)
{
	const char *in_path = uf_after(request->path, UF_FILES_PREFIX);
	const char *header = request->authorization;

	if (in_path)
		return is_token(token, in_path, '/');
	if (header && !strncasecmp(header, BEARER, strlen(BEARER)))
		return is_token(token, header + strlen(BEARER), '\0');
	return is_token(token, uf_pairs_get(request->query, "token"), '\0');
}

bool uf_gate_admits(const struct uf_token *token, struct uf_exchange *exchange)
{
	const struct uf_web_request *request = &exchange->request;

	/* Any port will do, since ssh -L may put another in front of ours. */
	if (!request->host || !uf_is_loopback_host(request->host))
		return uf_exchange_refuse(exchange, UF_WEB_FORBIDDEN,
					  "the URL must name localhost or a loopback address");
	if (request->origin && !uf_same(uf_after(request->origin, "http://"), request->host))
		return uf_exchange_refuse(exchange, UF_WEB_FORBIDDEN,
					  "a page of another origin may not ask");
	return bears(token, request) ||
	       uf_exchange_refuse(exchange, UF_WEB_UNAUTHORIZED,
				  "the token is missing or wrong: open the whole URL that "
				  "'unifabric ui' printed, which is new each time");
}
