#include "common/doctor/opensm.h"

#include <string.h>

#include "common/base/text.h"

#define IMPORT "Publish this subnet with 'unifabric import --scan --watch', run as a service"

static void say(struct uf_exam *exam, struct uf_diagnosis diagnosis)
{
	UF_EACH (said, exam->diagnoses)
		if (uf_same(said->check, diagnosis.check) &&
		    uf_same(said->subject, diagnosis.subject))
			return;
	UF_APPEND(exam->arena, &exam->diagnoses, diagnosis);
}
#define SAY(...) say(exam, (struct uf_diagnosis){ __VA_ARGS__ })
#define TEXT(...) uf_sprintf(exam->arena, __VA_ARGS__)

static bool is_nvidias(const struct uf_opensm *opensm)
{
	const char *version = opensm->binary.version;

	return version && (strstr(version, "MLNX") || uf_after(version, "OpenSM 5."));
}

static bool fits(const struct uf_opensm *opensm)
{
	return opensm->binary.version && uf_same(opensm->binary.version, opensm->plugin.version);
}

static void advise_import(struct uf_exam *exam, const struct uf_opensm *opensm)
{
	bool counted_on = opensm->conf.names_plugin || opensm->binary_is_candidate;

	SAY(.check = "opensm-version", .subject = opensm->binary.path,
	    .severity = counted_on ? UF_CRITICAL : UF_INFO,
	    .message = "This is NVIDIA's subnet manager, which cannot load the plugin.",
	    .evidence = TEXT("It is %s.", opensm->binary.version),
	    .remedy = opensm->conf.names_plugin ? IMPORT ", and take " UF_PLUGIN_NAME
							 " out of event_plugin_name."
						: IMPORT ".");
}

/* The version string settles the version of the plugin interface too: both come from one set of
 * headers, and OpenSM compares nothing else. */
static void examine_version(struct uf_exam *exam, const struct uf_opensm *opensm)
{
	const struct uf_opensm_build *binary = &opensm->binary, *plugin = &opensm->plugin;

	if (!binary->version || !plugin->version)
		SAY(.check = "opensm-version", .subject = binary->path ?: "opensm",
		    .severity = UF_INFO, .unknown = true,
		    .message = "It cannot be told whether the plugin fits this OpenSM.",
		    .evidence = binary->version ? plugin->problem : binary->problem,
		    .remedy = binary->version ? "Install the plugin, readable by this user."
					      : "Name OpenSM's executable with --opensm.");
	else if (!fits(opensm))
		SAY(.check = "opensm-version", .subject = binary->path, .severity = UF_CRITICAL,
		    .message =
			    "This OpenSM refuses the plugin, which was built for another version.",
		    .evidence = TEXT("It is %s, and %s is for %s.", binary->version, plugin->path,
				     plugin->version),
		    .remedy = "Build and install Unifabric again with this OpenSM's headers: "
			      "./configure --with-opensm-headers=DIR");
}

static void examine_plugin_file(struct uf_exam *exam, const struct uf_opensm *opensm)
{
	const char *path = opensm->plugin.path, *slash = path ? strrchr(path, '/') : NULL;
	const char *whose = opensm->pid ? "OpenSM's" : "this shell's";
	const char *evidence =
		TEXT("It is not in the system's library folders, nor in %s LD_LIBRARY_PATH (%s).",
		     whose, uf_or(opensm->library_path, "not set"));

	if (opensm->plugin_found == UF_TRUE)
		return;
	if (!slash)
		SAY(.check = "opensm-plugin-file", .subject = UF_PLUGIN_FILE,
		    .severity = UF_CRITICAL, .message = "The plugin is not installed.",
		    .evidence = evidence,
		    .remedy =
			    "Install a Unifabric that was built without --disable-opensm-plugin.");
	else if (opensm->plugin_found == UF_UNKNOWN)
		SAY(.check = "opensm-plugin-file", .subject = UF_PLUGIN_FILE, .severity = UF_INFO,
		    .unknown = true,
		    .message = "It cannot be told whether OpenSM would find the plugin.",
		    .evidence = "The loader's search path for it cannot be read.",
		    .remedy = "Run the doctor as root.");
	else
		SAY(.check = "opensm-plugin-file", .subject = UF_PLUGIN_FILE,
		    .severity = opensm->pid ? UF_CRITICAL : UF_WARNING,
		    .message = opensm->pid ? "OpenSM does not find the plugin."
					   : "OpenSM will not find the plugin, unless its service "
					     "sets LD_LIBRARY_PATH.",
		    .evidence = evidence,
		    .remedy = TEXT("echo %s >/etc/ld.so.conf.d/unifabric.conf && ldconfig",
				   uf_shell_word(exam->arena,
						 TEXT("%.*s", (int)(slash - path), path) ?: "")));
}

static void examine_conf(struct uf_exam *exam, const struct uf_opensm_conf *conf)
{
	struct uf_diagnosis found = { .check = "opensm-conf",
				      .subject = conf->path,
				      .severity = UF_INFO };

	if (conf->problem) {
		found.unknown = true;
		found.message = "It cannot be told whether OpenSM is set up for the plugin.";
		found.evidence = conf->problem;
		found.remedy = "Run the doctor as root.";
	} else if (!conf->names_plugin) {
		found.severity = UF_WARNING;
		found.message = "OpenSM is not told to load the plugin.";
		found.evidence =
			TEXT("event_plugin_name is %s.%s", uf_or(conf->plugin_names, "not set"),
			     conf->misspelt ? " OpenSM ignores the key in capitals, with '=', or "
					      "after a byte order mark or a bare carriage return."
					    : "");
		found.remedy = "Set 'event_plugin_name " UF_PLUGIN_NAME "', with a space before "
			       "any other plugin's name, and restart OpenSM.";
	} else if (conf->options_problem || conf->config_missing) {
		found.severity = UF_CRITICAL;
		found.message = "The plugin gets no config from event_plugin_options.";
		found.evidence = conf->options_problem ?: TEXT("%s does not exist.", conf->config);
		found.remedy = "Set 'event_plugin_options --unifabric-config=FILE', with the "
			       "config's full path, and restart OpenSM.";
	} else if (!conf->config_is_ours) {
		found.unknown = true;
		found.message = "The plugin reads another config than the one that was checked.";
		found.evidence = TEXT("It reads %s.", conf->config);
		found.remedy = TEXT("unifabric doctor --config %s",
				    uf_shell_word(exam->arena, conf->config));
	}
	if (found.message)
		say(exam, found);
}

static void examine_process(struct uf_exam *exam, const struct uf_opensm *opensm)
{
	const char *subject = opensm->pid ? TEXT("opensm[%d]", opensm->pid) : "opensm";

	if (!opensm->pid && opensm->conf.names_plugin)
		SAY(.check = "opensm-loaded", .subject = subject, .severity = UF_INFO,
		    .unknown = true,
		    .message = "No OpenSM is seen to run, so it cannot be told whether the plugin "
			       "loads.",
		    .evidence = TEXT("No process named opensm uses %s.", opensm->conf.path),
		    .remedy = "Start OpenSM, and run the doctor as root outside any container.");
	else if (opensm->pid && opensm->loaded == UF_UNKNOWN)
		SAY(.check = "opensm-loaded", .subject = subject, .severity = UF_INFO,
		    .unknown = true,
		    .message = "It cannot be told whether this OpenSM has loaded the plugin.",
		    .evidence = TEXT("/proc/%d/task cannot be read.", opensm->pid),
		    .remedy = "Run the doctor as root.");
	else if (opensm->loaded == UF_FALSE && opensm->conf.names_plugin)
		SAY(.check = "opensm-loaded", .subject = subject, .severity = UF_CRITICAL,
		    .message = "This OpenSM runs without the plugin, so it publishes nothing.",
		    .evidence = TEXT("%s names the plugin, but the process has no thread named "
				     "unifabric.",
				     opensm->conf.path),
		    .remedy =
			    "Mend any other finding about OpenSM, and restart it: SIGHUP loads no "
			    "plugin. Its log gives the cause, just above 'ERR 1000'.");
	else if (opensm->loaded == UF_TRUE && opensm->plugin_replaced)
		SAY(.check = "opensm-loaded", .subject = subject, .severity = UF_INFO,
		    .message = "This OpenSM still runs a plugin that has since been replaced.",
		    .evidence = TEXT("/proc/%d/maps marks it as deleted.", opensm->pid),
		    .remedy = "Restart OpenSM when it suits you.");
}

void uf_examine_opensm(struct uf_exam *exam, const struct uf_opensm *opensm)
{
	if (is_nvidias(opensm) && !fits(opensm)) {
		advise_import(exam, opensm);
		return;
	}
	examine_version(exam, opensm);
	examine_plugin_file(exam, opensm);
	examine_conf(exam, &opensm->conf);
	examine_process(exam, opensm);
}
