/* What a fabric's publisher writes: the difference between its view and what is stored. */

#include <string.h>

#include "common/base/text.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/publish/fabric-parts.h"
#include "k8s-sync/publish/facts.h"

static const struct uf_host *viewed_host(const struct uf_fabric_publisher *publisher,
					 const char *name)
{
	return UF_SEARCH(publisher->view->hosts, &(struct uf_meta){ .name = name },
			 uf_meta_compare);
}

void uf_plan_viewed_host(void *context, const char *name, const void *stored,
			 struct uf_write *write)
{
	const struct uf_fabric_publisher *publisher = context;
	const struct uf_host *host = viewed_host(publisher, name);

	uf_plan_facts(write, name, stored, publisher->name, host ? &host->facts : NULL);
}

static void apply(const struct uf_fabric_publisher *publisher, struct uf_write *write,
		  const struct uf_kind *kind, const char *name, const struct uf_schema *schema,
		  const void *status)
{
	uf_write_apply_status(write, kind, &(struct uf_meta){ .name = name },
			      publisher->election.link.name,
			      uf_encode(schema, status, UF_ENCODE_PLAIN));
}

/* Two publishers that both have a switch, as when it was moved, would take it from each other for
 * ever. It changes hands only from one that has lost it to one that sees it. */
static bool belongs_to_other(const struct uf_fabric_publisher *publisher,
			     const struct uf_switch *stored, const struct uf_switch *wanted)
{
	return stored->status.fabric && !uf_same(stored->status.fabric, publisher->name) &&
	       (!stored->status.down_since_ms || wanted->status.down_since_ms);
}

void uf_plan_viewed_switch(void *context, const char *name, const void *object,
			   struct uf_write *write)
{
	struct uf_fabric_publisher *publisher = context;
	const struct uf_switch *stored = object;
	const struct uf_switch *wanted = UF_SEARCH(
		publisher->view->switches, &(struct uf_meta){ .name = name }, uf_meta_compare);

	if (!wanted) {
		if (stored && uf_same(stored->status.fabric, publisher->name))
			uf_write_delete(write, &stored->meta);
	} else if (!stored) {
		uf_write_create(write, &uf_switch_kind, name);
	} else if (!uf_equal(&uf_switch_status_schema, &stored->status, &wanted->status) &&
		   !belongs_to_other(publisher, stored, wanted)) {
		apply(publisher, write, &uf_switch_kind, name, &uf_switch_status_schema,
		      &wanted->status);
	}
}

static bool fabric_differs(const struct uf_fabric_publisher *publisher,
			   const struct uf_fabric *stored)
{
	struct uf_fabric_status ours = stored->status;
	struct uf_condition *held =
		(struct uf_condition *)uf_condition_find(ours.conditions, UF_HELD);

	ours.conditions = (struct uf_conditions){ .items = held, .n = held != NULL };
	return !uf_equal(&uf_fabric_status_schema, &ours, &publisher->view->fabric.status);
}

void uf_plan_viewed_fabric(void *context, const char *name, const void *stored,
			   struct uf_write *write)
{
	const struct uf_fabric_publisher *publisher = context;

	/* Under an older CRD the rest is still published. The next view tries again. */
	if (publisher->fabric.n_failing &&
	    strstr(publisher->fabric.problem.text, ".status.manager"))
		publisher->view->fabric.status.manager = (struct uf_manager_status){ 0 };
	if (!stored)
		uf_write_create(write, &uf_fabric_kind, name);
	else if (!publisher->fabric_due && fabric_differs(publisher, stored))
		apply(publisher, write, &uf_fabric_kind, name, &uf_fabric_status_schema,
		      &publisher->view->fabric.status);
}
