#include "contrib/cli/ui/sheet.h"

#include <ctype.h>
#include <string.h>

#include "common/base/text.h"

static void append(struct uf_sheet *sheet, const char *text)
{
	sheet->failed |= !text || uf_buffer_add(&sheet->text, text, strlen(text)) < 0;
}

static void begin_value(struct uf_sheet *sheet, const char *key)
{
	if (!sheet->text.length)
		append(sheet, "{");
	else if (!strchr("{[", sheet->text.bytes[sheet->text.length - 1]))
		append(sheet, ",");
	if (!key)
		return;
	append(sheet, "\"");
	append(sheet, key);
	append(sheet, "\":");
}

static size_t trimmed_length(const char *text, size_t length)
{
	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	return length;
}

bool uf_sheet_resume(struct uf_sheet *sheet, struct uf_buffer *text)
{
	size_t length = trimmed_length(text->bytes, text->length);

	if (!length || text->bytes[0] != '{' || text->bytes[length - 1] != '}')
		return false;
	*sheet = (struct uf_sheet){ .text = *text };
	sheet->text.length = trimmed_length(text->bytes, length - 1);
	*text = (struct uf_buffer){ 0 };
	return true;
}

void uf_sheet_put(struct uf_sheet *sheet, const char *key, cJSON *value)
{
	char *text = cJSON_PrintUnformatted(value);

	begin_value(sheet, key);
	append(sheet, text);
	cJSON_free(text);
	cJSON_Delete(value);
}

void uf_sheet_put_text(struct uf_sheet *sheet, const char *key, const char *text)
{
	if (uf_or(text, NULL))
		uf_sheet_put(sheet, key, cJSON_CreateString(text));
}

void uf_sheet_put_texts(struct uf_sheet *sheet, const char *key, struct uf_strings texts)
{
	if (texts.n)
		uf_sheet_put(sheet, key, cJSON_CreateStringArray(texts.items, (int)texts.n));
}

void uf_sheet_open_list(struct uf_sheet *sheet, const char *key)
{
	begin_value(sheet, key);
	append(sheet, "[");
}

void uf_sheet_close_list(struct uf_sheet *sheet)
{
	append(sheet, "]");
}

struct uf_buffer uf_sheet_finish(struct uf_sheet *sheet)
{
	append(sheet, sheet->text.length ? "}\n" : "{}\n");
	if (sheet->failed)
		uf_buffer_free(&sheet->text);

	struct uf_buffer text = sheet->text;

	*sheet = (struct uf_sheet){ 0 };
	return text;
}

void uf_problems_add(struct uf_arena *arena, struct uf_strings *problems, const char *text)
{
	if (uf_or(text, NULL) && !uf_strings_have(*problems, text))
		uf_strings_add(arena, problems, uf_strdup(arena, text));
}
