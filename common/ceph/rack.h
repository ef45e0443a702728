/* A host's CRUSH rack, which is named after the leaf switches behind its storage NICs. */
#pragma once

#include "common/machine/machine.h"

/* A storage NIC and the switch that it heard. */
struct uf_rack_link {
	const char *nic, *switch_id;
	const char *switch_name; /* May be NULL. */
};
struct uf_rack_links UF_LIST(struct uf_rack_link);

/* Sets '*links', which borrow from 'nics', if every storage NIC that is in use hears its switch and
 * they are no fewer than the 'remembered'. Otherwise it fails with -EAGAIN and says why. A NIC with
 * no carrier, bond or address is not in use. */
int uf_rack_observe(struct uf_arena *arena, struct uf_machine_nics nics,
		    struct uf_rack_links remembered, struct uf_rack_links *links,
		    struct uf_error *err);

/* Such as "leaf-1_leaf-2-8c1f03aa": the switches' names, and a digest of their chassis IDs. Hosts
 * on the same set of switches get the same name. Returns NULL if memory ran out. */
const char *uf_rack_name(struct uf_arena *arena, struct uf_rack_links links);

/* Whether CRUSH takes 'name' for a bucket's. */
bool uf_is_crush_name(const char *name);

/* The state file's text. The first returns NULL if memory ran out. The second gives -ENOTSUP for a
 * later format, and calls the text 'name'. */
const char *uf_rack_format(struct uf_arena *arena, struct uf_rack_links links);
int uf_rack_parse(struct uf_arena *arena, const char *name, const char *text,
		  struct uf_rack_links *links, struct uf_error *err);
