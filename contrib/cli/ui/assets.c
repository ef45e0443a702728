#include "contrib/cli/ui/assets.h"

#include <string.h>

#include "common/base/text.h"

#define PAGE "index.html"
#define PLACEHOLDER "@TOKEN@"

static const struct uf_pair types[] = {
	{ ".html", "text/html; charset=utf-8" },
	{ ".js", "text/javascript; charset=utf-8" },
	{ ".css", "text/css; charset=utf-8" },
	{ ".svg", "image/svg+xml" },
};

static const char *type_of(const char *path)
{
	for (size_t i = 0; i < UF_COUNT(types); i++)
		if (uf_same(strrchr(path, '.'), types[i].key))
			return types[i].value;
	return "text/plain; charset=utf-8";
}

static struct uf_buffer fill_in(const char *text, const struct uf_token *token)
{
	struct uf_buffer page = { 0 };
	int rc = 0;

	for (const char *at; !rc && (at = strstr(text, PLACEHOLDER));
	     text = at + strlen(PLACEHOLDER))
		rc = uf_buffer_add(&page, text, at - text)
			     ?: uf_buffer_add(&page, token->text, UF_TOKEN_LENGTH);
	if (rc || uf_buffer_add(&page, text, strlen(text)) < 0)
		uf_buffer_free(&page);
	return page;
}

void uf_assets_serve(const struct uf_token *token, struct uf_exchange *exchange)
{
	const char *rest = uf_after(exchange->request.path, UF_FILES_PREFIX);
	const char *path = rest ? rest + UF_TOKEN_LENGTH + strlen("/") : PAGE;
	const struct uf_asset *asset = uf_assets;

	while (asset->path && !uf_same(asset->path, path))
		asset++;
	if (!asset->path) {
		uf_exchange_send_error(exchange, UF_WEB_NOT_FOUND, "the page has no such file");
	} else if (uf_same(path, PAGE)) {
		uf_exchange_send(exchange, type_of(path), fill_in(asset->text, token));
	} else {
		exchange->reply.lasting = true; /* Another version would have another token. */
		uf_exchange_send_copy(exchange, type_of(path), asset->text, asset->length);
	}
}
