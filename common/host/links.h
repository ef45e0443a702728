/* The carrier and addresses of chosen interfaces, from rtnetlink. One thread uses it at a time. */
#pragma once

#include "common/base/error.h"
#include "common/base/list.h"

/* How many addresses are read for one interface. */
enum { UF_ADDRESS_LIMIT = 64 };

struct uf_interface {
	const char *name;
	int index;    /* 0 if the kernel has no interface of this name. */
	bool carrier; /* It is set up, and has a link. */
	const char *mac;
	int64_t mtu, carrier_losses; /* As they were when last watched. */
	/* As ADDRESS/PREFIX, in the kernel's order, less the link-local and temporary ones. */
	struct uf_strings addresses;
};

/* Asks the kernel how often an interface has lost carrier, however briefly. -1 if it does not say.
 */
int64_t uf_carrier_losses(const char *name);

struct uf_links;

/* Subscribes to the kernel's events. No interface is watched yet. */
int uf_links_open(struct uf_links **links, struct uf_error *err);

/* Accepts NULL. */
void uf_links_close(struct uf_links *links);

/* Watches 'names' and no others, and reads them. A failure changes nothing. */
int uf_links_watch(struct uf_links *links, struct uf_strings names, struct uf_error *err);

/* Lends a watched interface until the next watch or drain. Returns NULL for any other. */
const struct uf_interface *uf_links_find(const struct uf_links *links, const char *name);

/* Readable when there are events to drain. */
int uf_links_fd(const struct uf_links *links);

/* Says whether news of an interface that is not watched makes what was read outdated. */
typedef bool uf_link_matters(void *context, const char *name);

/* Takes in some of the waiting events, without blocking. Carrier follows them at once. Returns
 * whether more may have changed, such as addresses or stacking: the caller should then read its
 * interfaces again and watch them anew. */
bool uf_links_drain(struct uf_links *links, uf_link_matters *matters, void *context);
