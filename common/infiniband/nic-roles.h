/* Whether an InfiniBand port is a compute NIC, a storage NIC or neither. A step of survey.h. */
#pragma once

#include "common/infiniband/survey.h"

/* A NIC while nics.c puts it together. */
struct uf_nic_draft {
	struct uf_nic nic;
	const struct uf_ib_port *port; /* NULL if it is gone. */
	const struct uf_adapter *claim;
	struct uf_old_nic *old;
	bool recalled; /* Its name is from the previous view. */
	bool newcomer; /* Its host did not have it before. */
	bool nameless, replaced;
};

/* Gives it a copy of the first address of each family. */
void uf_nic_give_addresses(struct uf_survey *survey, struct uf_nic_draft *draft,
			   struct uf_strings addresses);

/* 'hook' is the Ethernet source of 'host', or NULL. It may give back addresses that were lost. */
enum uf_nic_role uf_nic_choose_role(struct uf_survey *survey, struct uf_nic_draft *draft,
				    const struct uf_source *hook, const char *host);
