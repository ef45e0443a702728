/* What a support bundle takes from this host, and the secrets that must not go with it. */
#pragma once

#include "contrib/cli/cli.h"
#include "contrib/cli/review/bundle.h"

/* An OpenSM of this host. Its strings may be NULL. */
struct uf_bundled_opensm {
	const char *conf_path, *log_path;
	const char *conf;    /* Without its keys. */
	const char *problem; /* Why there is no 'conf'. */
};
struct uf_bundled_opensms UF_LIST(struct uf_bundled_opensm);

/* Adds those of the config and of each file that it names, be it valid or not, and those that open
 * the cluster and the daemons. */
void uf_secrets_gather(struct uf_cli *cli, struct uf_secrets *secrets);

/* Finds them as the doctor does, and adds their keys to 'secrets'. */
struct uf_bundled_opensms uf_opensms_gather(struct uf_cli *cli, struct uf_secrets *secrets);

/* Runs it with the command's arguments, and adds what it prints and writes. */
void uf_bundle_add_ibdiagnet(struct uf_cli *cli, struct uf_bundle *bundle, int64_t limit_ms);

/* What their files share. */

/* Returns NULL, with the cause in 'err', also for a pipe that nobody may ever write to. */
char *uf_regular_file_read(struct uf_arena *arena, const char *path, size_t limit,
			   struct uf_error *err);

/* Adds the secrets of one config or kubeconfig, and of the token files that it names. */
void uf_secrets_search(struct uf_secrets *secrets, const char *path);
