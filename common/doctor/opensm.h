/* The doctor's checks of a subnet manager's host. docs/doctor.md describes each. */
#pragma once

#include "common/doctor/diagnosis.h"

#define UF_PLUGIN_NAME "osmunifabric"
#define UF_PLUGIN_FILE "lib" UF_PLUGIN_NAME ".so"

/* OpenSM's executable, or the plugin. */
struct uf_opensm_build {
	const char *path;    /* NULL if there is none. */
	const char *version; /* Such as "OpenSM 3.3.23". If it is NULL, 'problem' says why. */
	const char *problem;
};

struct uf_opensm_conf {
	const char *path;
	const char *problem;	  /* Why it cannot be read. One that is missing is only empty. */
	const char *plugin_names; /* The value of event_plugin_name, or NULL. */
	bool names_plugin;
	bool misspelt;		     /* A line has that key in a form that OpenSM ignores. */
	const char *options_problem; /* Why the plugin would refuse event_plugin_options. */
	const char *config;	     /* The file that the plugin would read. */
	bool config_missing;	     /* It is named, and does not exist. */
	bool config_is_ours;	     /* It is the one that the doctor read. */
};

/* An OpenSM that runs, or would. */
struct uf_opensm {
	int pid; /* 0 if it does not run. */
	struct uf_opensm_build binary, plugin;
	bool binary_is_candidate; /* The user named it, and it need not be what runs. */
	struct uf_opensm_conf conf;
	enum uf_truth plugin_found; /* By OpenSM's loader. */
	const char *library_path;   /* Its LD_LIBRARY_PATH, or if it does not run ours. */
	enum uf_truth loaded;
	bool plugin_replaced; /* The file that it has loaded is no longer the installed one. */
};
struct uf_opensms UF_LIST(struct uf_opensm);

/* The diagnoses point into 'opensm'. Those that the exam holds already are not repeated, since the
 * managers of a host's ports share their files. */
void uf_examine_opensm(struct uf_exam *exam, const struct uf_opensm *opensm);
