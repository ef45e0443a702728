#include "k8s-sync/client/url.h"

#include <curl/curl.h>
#include <string.h>

#include "common/base/text.h"
#include "k8s-sync/client/client.h"

char *uf_url_escape(const char *text)
{
	char *escaped = curl_easy_escape(NULL, text, 0), *copy = escaped ? strdup(escaped) : NULL;

	curl_free(escaped);
	return copy;
}

const char *uf_url_host(struct uf_arena *arena, const char *host)
{
	return strchr(host, ':') && host[0] != '[' ? uf_sprintf(arena, "[%s]", host) : host;
}

/* Returns a copy of one part of 'url', with no '/' at its end, or NULL. */
static const char *part_of(struct uf_arena *arena, CURLU *url, CURLUPart part, unsigned int flags)
{
	char *text = NULL;

	if (curl_url_get(url, part, &text, flags) == CURLUE_OUT_OF_MEMORY)
		arena->failed = true;

	size_t length = text ? strlen(text) : 0;

	while (length && text[length - 1] == '/')
		length--;

	const char *copy = uf_strndup(arena, text, length);

	curl_free(text);
	return copy;
}

/* libcurl verifies the host of the URL, so the name goes there and the true host beside it. */
static int use_tls_name(struct uf_access *access, CURLU *url, const char *name,
			struct uf_error *err)
{
	struct uf_arena *arena = &access->arena;
	const char *host = part_of(arena, url, CURLUPART_HOST, 0);
	const char *port = part_of(arena, url, CURLUPART_PORT, CURLU_DEFAULT_PORT);

	name = uf_url_host(arena, name);
	if (arena->failed)
		return uf_no_memory(err);

	CURLUcode code = curl_url_set(url, CURLUPART_HOST, name, 0);

	if (code == CURLUE_OUT_OF_MEMORY)
		return uf_no_memory(err);
	if (code)
		return uf_fail(err, -EINVAL, "tls-server-name is not a host name");
	access->url = part_of(arena, url, CURLUPART_URL, 0);
	access->connect_to = uf_sprintf(arena, "::%s:%s", host, port);
	uf_strings_add(arena, &access->headers, uf_sprintf(arena, "Host: %s:%s", host, port));
	return 0;
}

static int read_server(struct uf_access *access, CURLU *url, const char *server,
		       struct uf_error *err)
{
	struct uf_arena *arena = &access->arena;
	CURLUcode code = curl_url_set(url, CURLUPART_URL, server, CURLU_DEFAULT_SCHEME);

	if (code == CURLUE_OUT_OF_MEMORY)
		return uf_no_memory(err);

	const char *scheme = code ? NULL : part_of(arena, url, CURLUPART_SCHEME, 0);

	access->encrypted = uf_same(scheme, "https");
	if ((!access->encrypted && !uf_same(scheme, "http")) || strpbrk(server, "?# "))
		return uf_fail(err, -EINVAL, "server is not a URL such as https://HOST:6443");
	if (part_of(arena, url, CURLUPART_USER, 0))
		return uf_fail(
			err, -ENOTSUP,
			"server holds a user name, and basic authentication is not supported");
	access->server = access->url = part_of(arena, url, CURLUPART_URL, 0);
	return 0;
}

int uf_access_set_server(struct uf_access *access, const char *server, const char *tls_name,
			 struct uf_error *err)
{
	CURLU *url = curl_url();
	int rc = url ? read_server(access, url, server, err) : uf_no_memory(err);

	if (!rc && tls_name && access->encrypted)
		rc = use_tls_name(access, url, tls_name, err);
	curl_url_cleanup(url);
	return access->arena.failed ? uf_no_memory(err) : rc;
}

int uf_access_set_proxy(struct uf_access *access, const char *proxy, struct uf_error *err)
{
	const char *socks = uf_or(uf_after(proxy, "socks5://"), uf_after(proxy, "socks5h://"));

	/* kubectl lets a SOCKS proxy resolve the server's name, which libcurl spells socks5h. */
	if (socks)
		access->proxy = uf_sprintf(&access->arena, "socks5h://%s", socks);
	else if (uf_after(proxy, "http://") || uf_after(proxy, "https://"))
		access->proxy = proxy;
	else
		return uf_fail(err, -EINVAL,
			       "proxy-url must start with http://, https:// or socks5://");
	return 0;
}
