/* Each finder marks bytes in a bitmap, so that none depends on what another has removed. */
#include "common/report/scrub.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/snapshot/settings.h"

#define ALNUM "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define BASE64 ALNUM "+/="
#define BLANKS " \t"
#define VALUE_ENDS " \t\r\n\"'"
#define KEY_FRAME "PRIVATE KEY-----"

/* A shorter secret counts only as a whole word. */
enum { DISTINCT_LENGTH = 12 };
enum { NAME_LIMIT = 64, PEM_LIMIT = 16 << 10, COLUMN_LIMIT = 256 };

struct sheet {
	const char *text, *end;
	bool json;
	uint8_t *marks;
};

static bool is_alnum(char c)
{
	return isalnum((unsigned char)c);
}

static bool is_in_name(char c)
{
	return is_alnum(c) || c == '_' || c == '-';
}

/* Returns 'to', where a search can go on. */
static const char *mark(struct sheet *sheet, const char *from, const char *to)
{
	for (size_t i = from - sheet->text; i < (size_t)(to - sheet->text); i++)
		sheet->marks[i / 8] |= 1 << i % 8;
	return to;
}

/* As strcspn(). In JSON it keeps escapes whole, and stops at one of a quote or a line's end. */
static const char *run_until(const struct sheet *sheet, const char *at, const char *ends)
{
	for (; *at && !strchr(ends, *at); at++) {
		if (!sheet->json)
			continue;
		if (*at == '"' || (*at == '\\' && strchr("\"nr", at[1])))
			break;
		at += *at == '\\';
	}
	return at;
}

static void find_known(struct sheet *sheet, const char *secret)
{
	size_t length = strlen(secret);

	if (sheet->json && length < DISTINCT_LENGTH)
		return;
	for (const char *at = sheet->text; (at = strcasestr(at, secret));)
		if (length >= DISTINCT_LENGTH ||
		    ((at == sheet->text || !is_alnum(at[-1])) && !is_alnum(at[length])))
			at = mark(sheet, at, at + length);
		else
			at++;
}

static const char *block_end(const struct sheet *sheet, const char *body)
{
	const char *at = body;

	while (*at && at - body < PEM_LIMIT && !uf_after(at, "-----END") &&
	       !(sheet->json && *at == '"'))
		at += sheet->json && *at == '\\' && at[1] ? 2 : 1;
	return at;
}

/* The start or the end of a block may have been cut off. */
static void find_private_keys(struct sheet *sheet)
{
	bool is_first = true;

	for (const char *at = sheet->text; (at = strstr(at, KEY_FRAME));) {
		const char *frame = at, *body = at + strlen(KEY_FRAME);

		while (frame > sheet->text && at - frame < NAME_LIMIT && frame[-1] != '-')
			frame--;
		if (!uf_after(frame, "END")) {
			at = mark(sheet, body, block_end(sheet, body));
		} else {
			if (is_first && !sheet->json && frame - sheet->text < PEM_LIMIT)
				mark(sheet, sheet->text, frame);
			at = body;
		}
		is_first = false;
	}
}

/* What starts so, and goes on for at least so long. */
static const struct form {
	const char *start, *alphabet;
	size_t length;
	bool start_stays;
} forms[] = {
	{ "eyJ", ALNUM "-_.=", 30, false },	 /* A JSON Web Token */
	{ "LS0tLS1CRUdJTi", BASE64, 30, false }, /* PEM in base64, as in a kubeconfig */
	{ "AQ", BASE64, 38, false },		 /* A key of Ceph */
	{ "Bearer ", BASE64 "-_.~", 8, true },	 /* These two are HTTP's. */
	{ "ation: Basic ", BASE64, 4, true },
};

static void find_form(struct sheet *sheet, const struct form *form)
{
	for (const char *at = sheet->text; (at = strstr(at, form->start));) {
		const char *rest = at + strlen(form->start);
		size_t length = strspn(rest, form->alphabet);

		if (length >= form->length)
			mark(sheet, form->start_stays ? rest : at, rest + length);
		at = rest + length;
	}
}

static void find_urls(struct sheet *sheet)
{
	for (const char *at = sheet->text; (at = strstr(at, "://"));) {
		const char *host = at + strlen("://"), *end = run_until(sheet, host, VALUE_ENDS);
		const char *login_end = memrchr(host, '@', end - host);
		const char *query = memchr(host, '?', end - host);

		if (login_end)
			mark(sheet, host, login_end);
		if (query)
			mark(sheet, query + 1, end);
		at = end;
	}
}

/* As in "token: permission denied" and "secret: /etc/file", which tell of one and hold none. */
static bool is_prose(const char *value, const char *end)
{
	if (*value == '/')
		return true;
	for (const char *at = value; at < end; at++)
		if (!islower((unsigned char)*at) && (at > value || !isupper((unsigned char)*at)))
			return false;
	return *end == ' ';
}

/* Returns what follows the quote at 'at', or NULL if there is none. JSON's own are no quotes. */
static const char *after_quote(const struct sheet *sheet, const char *at)
{
	return uf_after(at, "\\\"") ?: uf_after(at, "'") ?: sheet->json ? NULL : uf_after(at, "\"");
}

/* The name that ends at 'at' has no '=' or ':' after it. Returns where its value starts or, if it
 * is only a word in a sentence, NULL. Sets '*ends' if something else than a blank ends the value.
 */
static const char *bare_value(const struct sheet *sheet, const char *name, const char *at,
			      const char **ends)
{
	const char *value = at + strspn(at, BLANKS ".");
	bool is_key = tolower((unsigned char)at[-2]) == 'e' && strchr("yYdD", at[-1]);

	if (value == at)
		return NULL;
	if (isdigit((unsigned char)*value) && is_key) {
		*ends = VALUE_ENDS ",;)";
		return value;
	}
	if (*at == '.')
		return NULL;
	if (*name == '-')
		return *value == '-' ? NULL : value;
	*ends = "\r\n";
	return name == sheet->text || name[-1] == '\n' ? value : NULL;
}

/* Marks what the name that ends at 'at' is set to, and returns where that ends. */
static const char *find_value(struct sheet *sheet, const char *name, const char *at)
{
	const char *sign = after_quote(sheet, at) ?: at, *ends = VALUE_ENDS;

	sign += strspn(sign, BLANKS);

	const char *value = *sign == '=' || *sign == ':' ? sign + 1 + strspn(sign + 1, BLANKS)
							 : bare_value(sheet, name, at, &ends);

	if (!value || uf_after(value, UF_REMOVED))
		return at;

	const char *quoted = after_quote(sheet, value);

	if (quoted)
		return mark(sheet, quoted,
			    run_until(sheet, quoted, quoted[-1] == '"' ? "\"\r\n" : "'\r\n"));

	const char *end = run_until(sheet, value, ends);

	return *sign == ':' && is_prose(value, end) ? at : mark(sheet, value, end);
}

static void find_settings(struct sheet *sheet)
{
	for (const char *at = sheet->text; *at;) {
		const char *name = at;

		while (is_in_name(*at))
			at++;
		if (at == name)
			at++;
		/* Each such name ends in one of these, which spares most words the test. */
		else if (strchr("yadetnYADETN", at[-1]) && uf_name_is_secret(name, at - name))
			at = find_value(sheet, name, at);
	}
}

static const char *cell_end(const char *at, const char *line_end)
{
	for (bool quoted = false; at < line_end && (quoted || *at != ','); at++)
		quoted ^= *at == '"';
	return at;
}

static bool is_secret_title(const char *cell, const char *end)
{
	for (const char *at = cell; at < end; at++)
		if (!is_in_name(*at))
			return false;
	return uf_name_is_secret(cell, end - cell);
}

/* ibdiagnet's tables have a column for each port's M_Key. A table ends with its commas. */
static void find_columns(struct sheet *sheet)
{
	bool secret[COLUMN_LIMIT] = { 0 }, in_table = false;

	for (const char *line = sheet->text, *line_end; line < sheet->end; line = line_end + 1) {
		bool is_head = !in_table;

		line_end = line + strcspn(line, "\r\n");
		if (line == line_end)
			continue;
		if (!memchr(line, ',', line_end - line)) {
			in_table = false;
			continue;
		}
		if (is_head)
			memset(secret, 0, sizeof(secret));
		for (size_t i = 0; i < COLUMN_LIMIT && line <= line_end; i++) {
			const char *end = cell_end(line, line_end);

			if (is_head)
				in_table |= secret[i] = is_secret_title(line, end);
			else if (secret[i])
				mark(sheet, line, end);
			line = end + 1;
		}
	}
}

static bool is_marked(const struct sheet *sheet, size_t i)
{
	return sheet->marks[i / 8] >> i % 8 & 1;
}

ssize_t uf_scrub(const struct uf_secrets *secrets, enum uf_scrubbing how, const char *text,
		 FILE *out)
{
	size_t length = strlen(text);
	struct sheet sheet = { text, text + length, how == UF_SCRUB_JSON,
			       calloc(length / 8 + 1, 1) };
	ssize_t found = 0;

	if (!sheet.marks)
		return -ENOMEM;
	UF_EACH (secret, secrets->texts)
		find_known(&sheet, *secret);
	for (size_t i = 0; i < UF_COUNT(forms); i++)
		find_form(&sheet, &forms[i]);
	find_private_keys(&sheet);
	find_urls(&sheet);
	find_settings(&sheet);
	if (!sheet.json)
		find_columns(&sheet);
	for (size_t start = 0, end = 0; start < length; start = end) {
		bool marked = is_marked(&sheet, start);

		while (end < length && is_marked(&sheet, end) == marked)
			end++;
		if (marked)
			fputs(UF_REMOVED, out);
		else
			fwrite(text + start, 1, end - start, out);
		found += marked;
	}
	free(sheet.marks);
	return found;
}
