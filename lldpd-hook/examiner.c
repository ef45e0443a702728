#include "lldpd-hook/examiner.h"

#include "common/ceph/checks.h"
#include "common/ethernet/findings.h"
#include "common/host/ceph.h"

static void note_files(struct uf_examiner *examiner, const struct uf_ceph *ceph)
{
	struct uf_ceph *files = &examiner->files;

	uf_arena_free(&files->arena);
	*files = (struct uf_ceph){ .stamp = ceph->stamp };
	UF_EACH (path, ceph->sources)
		uf_strings_add(&files->arena, &files->sources, uf_strdup(&files->arena, *path));
}

static struct uf_checkup examine(struct uf_arena *arena, const struct uf_ceph *ceph)
{
	struct uf_ceph_summary summary = uf_ceph_summarize(arena, ceph);
	struct uf_checkup checkup = { .done = true, .ceph_unread = ceph->problems.n };
	struct uf_exam exam = { .arena = arena };

	if (summary.fsid && summary.devices.n)
		checkup.ceph = (struct uf_ceph_devices){ summary.fsid, summary.devices };
	uf_examine_ceph(&exam, ceph, NULL);
	uf_checkup_sum_up(arena, &checkup, exam.diagnoses);
	return checkup;
}

int uf_examiner_run(struct uf_examiner *examiner, const struct uf_config *config,
		    struct uf_reporter *reporter, struct uf_error *err)
{
	struct uf_arena arena = { 0 };
	struct uf_ceph ceph;
	int rc = uf_ceph_read(&config->ceph, &ceph, err);

	if (!rc) {
		struct uf_checkup checkup = examine(&arena, &ceph);

		note_files(examiner, &ceph);
		rc = arena.failed ? uf_no_memory(err)
				  : uf_reporter_set_checkup(reporter, checkup, err);
	}
	uf_arena_free(&ceph.arena);
	uf_arena_free(&arena);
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
