#include "lldpd-hook/examiner.h"

#include "common/ceph/checks.h"
#include "common/doctor/checks.h"
#include "common/doctor/summary.h"
#include "common/host/ceph.h"
#include "common/host/machine.h"
#include "common/host/rack.h"
#include "common/machine/hearing.h"

static void note_files(struct uf_examiner *examiner, const struct uf_ceph *ceph)
{
	struct uf_ceph *files = &examiner->files;

	uf_arena_free(&files->arena);
	*files = (struct uf_ceph){ .stamp = ceph->stamp };
	UF_EACH (path, ceph->sources)
		uf_strings_add(&files->arena, &files->sources, uf_strdup(&files->arena, *path));
}

static struct uf_checkup examine(struct uf_arena *arena, const struct uf_machine *machine,
				 const struct uf_ceph *ceph)
{
	struct uf_ceph_devices summary = uf_ceph_summarize(arena, ceph);
	struct uf_checkup checkup = { .done = true, .ceph_unread = ceph->problems.n };
	struct uf_exam exam = { .arena = arena };

	if (summary.fsid && summary.devices.n)
		checkup.ceph = summary;
	uf_examine_machine(&exam, machine);
	uf_examine_ceph(&exam, ceph, machine);
	uf_checkup_sum_up(arena, &checkup, exam.diagnoses);
	return checkup;
}

static void listen_to(struct uf_lldpd *lldpd, const struct uf_config *config,
		      struct uf_machine *machine)
{
	struct uf_strings nics = uf_machine_nic_names(machine);
	struct uf_listing listing = { 0 };
	struct uf_error err;
	int rc = nics.n ? uf_lldpd_list(lldpd, config, nics, &listing, &err) : 0;

	uf_machine_hear(machine, &listing, rc < 0 ? err.text : NULL);
	uf_arena_free(&listing.arena);
}

static void refresh_rack(struct uf_examiner *examiner, const struct uf_config *config,
			 const struct uf_machine *machine)
{
	struct uf_error err;

	if (uf_rack_refresh(config->state_dir, machine->nics, &err) < 0)
		uf_log_news(&examiner->rack_fault, UF_LOG_WARNING,
			    "cannot keep the CRUSH rack up to date: %s", err.text);
	else
		uf_log_forget(&examiner->rack_fault);
}

int uf_examiner_run(struct uf_examiner *examiner, const struct uf_config *config,
		    struct uf_lldpd *lldpd, struct uf_reporter *reporter, struct uf_error *err)
{
	struct uf_machine machine = { 0 };
	struct uf_ceph ceph = { 0 };
	int rc = uf_machine_read(config, &machine, err) ?: uf_ceph_read(&config->ceph, &ceph, err);

	if (!rc) {
		listen_to(lldpd, config, &machine);

		struct uf_checkup checkup = examine(&machine.arena, &machine, &ceph);

		note_files(examiner, &ceph);
		rc = machine.arena.failed ? uf_no_memory(err)
					  : uf_reporter_set_checkup(reporter, checkup, err);
	}
	if (!rc)
		refresh_rack(examiner, config, &machine);
	uf_arena_free(&ceph.arena);
	uf_arena_free(&machine.arena);
	return rc;
}

bool uf_examiner_is_outdated(const struct uf_examiner *examiner)
{
	return uf_ceph_changed(&examiner->files);
}

void uf_examiner_close(struct uf_examiner *examiner)
{
	uf_arena_free(&examiner->files.arena);
}
