#include "tests/unit/memory/store.h"

#include "tests/unit/unit.h"

#include <stdio.h>

#include "common/base/text.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/kinds.h"

#define member cJSON_GetObjectItemCaseSensitive

void store_open(struct store *store)
{
	*store = (struct store){ cJSON_CreateObject(), cJSON_CreateObject(), .version = 1 };
}

void store_close(struct store *store)
{
	cJSON_Delete(store->objects);
	cJSON_Delete(store->applied);
}

bool store_covers(const char *query, const char *path)
{
	const char *only = uf_after(strstr(query, "metadata.name"), "metadata.name%3D");
	size_t length = strcspn(query, "?");

	return !strncmp(query, path, length) && path[length] == '/' &&
	       (!only || uf_same(only, path + length + 1));
}

static void set(cJSON *object, const char *key, cJSON *value)
{
	cJSON_DeleteItemFromObjectCaseSensitive(object, key);
	require(cJSON_AddItemToObject(object, key, value));
}

static cJSON *inner(cJSON *object, const char *key)
{
	return member(object, key) ?: cJSON_AddObjectToObject(object, key);
}

static void stamp(cJSON *object, const char *key, long number)
{
	char text[24];

	snprintf(text, sizeof(text), "%ld", number);
	set(inner(object, "metadata"), key, cJSON_CreateString(text));
}

static void merge(cJSON *target, const cJSON *patch)
{
	const cJSON *item;

	cJSON_ArrayForEach (item, patch) {
		if (cJSON_IsNull(item))
			cJSON_DeleteItemFromObjectCaseSensitive(target, item->string);
		else if (cJSON_IsObject(item))
			merge(inner(target, item->string), item);
		else
			set(target, item->string, cJSON_Duplicate(item, true));
	}
}

/* A Fabric's conditions have two managers, and are kept in the order of their types. */
static void apply_condition(cJSON *status, const cJSON *condition)
{
	cJSON *list = member(status, "conditions") ?: cJSON_AddArrayToObject(status, "conditions");
	cJSON *old = list->child, *copy = cJSON_Duplicate(condition, true);
	const char *type = uf_json_string(condition, "type");
	int at = 0;

	for (; old && strcmp(uf_json_string(old, "type"), type) < 0; old = old->next)
		at++;
	if (uf_same(uf_json_string(old, "type"), type))
		cJSON_DeleteItemFromArray(list, at);
	cJSON_AddItemToArray(list, copy);
	for (int later = cJSON_GetArraySize(list) - 1 - at; later > 0; later--)
		cJSON_AddItemToArray(list, cJSON_DetachItemFromArray(list, at));
}

static void apply(struct store *store, const char *query, cJSON *status, const cJSON *wanted)
{
	const cJSON *item, *condition;

	cJSON_ArrayForEach (item, member(store->applied, query))
		if (!uf_same(item->string, "conditions"))
			cJSON_DeleteItemFromObjectCaseSensitive(status, item->string);
	cJSON_ArrayForEach (item, wanted)
		if (!uf_same(item->string, "conditions"))
			set(status, item->string, cJSON_Duplicate(item, true));
	cJSON_ArrayForEach (condition, member(wanted, "conditions"))
		apply_condition(status, condition);
	set(store->applied, query, cJSON_Duplicate(wanted, true));
}

static cJSON *list(const struct store *store, const char *query)
{
	cJSON *answer = cJSON_CreateObject(), *items = cJSON_AddArrayToObject(answer, "items");
	cJSON *object;

	stamp(answer, "resourceVersion", store->version);
	cJSON_ArrayForEach (object, store->objects)
		if (store_covers(query, object->string))
			cJSON_AddItemReferenceToArray(items, object);
	return answer;
}

static long refusal(const struct uf_request *request, const cJSON *object, const cJSON *body)
{
	const cJSON *conditions = member(body, "preconditions") ?: member(body, "metadata");
	const char *version = uf_json_string(conditions, "resourceVersion");

	if (uf_same(request->method, "POST"))
		return object ? 409 : 0;
	if (!object)
		return 404;
	if (version &&
	    !uf_same(version, uf_json_string(member(object, "metadata"), "resourceVersion")))
		return 409;
	return 0;
}

static cJSON *change(struct store *store, const struct uf_request *request, const char *path,
		     const cJSON *body)
{
	cJSON *object = inner(store->objects, path);
	bool created = uf_same(request->method, "POST"),
	     deleted = uf_same(request->method, "DELETE");

	if (uf_same(request->method, "PUT"))
		cJSON_DeleteItemFromObjectCaseSensitive(object, "spec");
	if (uf_same(request->content_type, UF_APPLY_PATCH) && member(body, "status"))
		apply(store, request->path, inner(object, "status"), member(body, "status"));
	else if (!deleted)
		merge(object, body);
	stamp(object, "resourceVersion", ++store->version);
	if (created)
		stamp(object, "uid", store->version);
	if (store->on_change)
		store->on_change(created   ? "ADDED"
				 : deleted ? "DELETED"
					   : "MODIFIED",
				 path, object);
	return deleted ? cJSON_DetachItemViaPointer(store->objects, object)
		       : cJSON_Duplicate(object, true);
}

long store_serve(struct store *store, const struct uf_request *request, cJSON **answer)
{
	if (uf_same(request->method, "GET")) {
		*answer = list(store, request->path);
		return 200;
	}

	cJSON *body = cJSON_Parse(request->body);
	char path[256];
	int length = snprintf(path, sizeof(path), "%.*s", (int)strcspn(request->path, "?"),
			      request->path);

	require(body);
	if (uf_same(request->method, "POST"))
		snprintf(path + length, sizeof(path) - length, "/%s",
			 uf_json_string(member(body, "metadata"), "name"));
	else if (uf_same(strrchr(path, '/'), "/status"))
		*strrchr(path, '/') = '\0';

	long status = refusal(request, member(store->objects, path), body);

	*answer = status ? cJSON_CreateObject() : change(store, request, path, body);
	cJSON_Delete(body);
	return status ?: 200;
}
