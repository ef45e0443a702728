/* The identity of a machine outside the cluster: a ServiceAccount, its bindings and its tokens.
 * conf/policies.yaml knows it by its name, unifabric-ROLE-NAME. */
#pragma once

#include "contrib/cli/cli.h"

struct uf_account_role {
	const char *name;
	const char *policy;    /* The one that confines it, or NULL if it writes nothing. */
	const char *grants[4]; /* Roles of conf/rbac.yaml, ended by NULL. */
};

struct uf_account {
	const struct uf_account_role *role;
	const char *host; /* An object name. */
	const char *name; /* Of the ServiceAccount. */
};

struct uf_token {
	const char *text;
	const char *expiry; /* As the server wrote it. NULL for one that a Secret holds. */
	bool brief;
};

/* Fills in 'account' from what the user typed. The others need uf_cluster_connect(). */
int uf_account_choose(struct uf_cli *cli, const char *role, const char *host,
		      struct uf_account *account);

/* Makes whatever of it is missing. */
int uf_account_create(struct uf_cli *cli, const struct uf_account *account, bool *existed);

/* Whether its policy is known to be in force in our namespace. */
bool uf_account_is_confined(struct uf_cli *cli, const struct uf_account *account);

/* Gets the longest-lived token that the cluster gives. Earlier ones stay valid. */
int uf_account_token(struct uf_cli *cli, const struct uf_account *account, struct uf_token *token);

/* Removes whatever of it is there. */
int uf_account_remove(struct uf_cli *cli, const struct uf_account *account, bool *existed);
