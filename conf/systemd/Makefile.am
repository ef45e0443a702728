systemdsystemunit_DATA = conf/systemd/unifabric-import.service conf/systemd/unifabric-report.service
dist_systemdsystemunit_DATA = conf/systemd/unifabric-report.timer
sysusersdir = $(prefix)/lib/sysusers.d
dist_sysusers_DATA = conf/systemd/unifabric-report.conf

if LLDPD_HOOK
systemdsystemunit_DATA += conf/systemd/unifabric-lldpd-hook.service
dist_sysusers_DATA += conf/systemd/unifabric-lldpd-hook.conf
endif

fill_in_unit = $(AM_V_GEN)$(MKDIR_P) $(@D) && sed -e 's|[@]bindir@|$(bindir)|' \
	-e 's|[@]sbindir@|$(sbindir)|' -e 's|[@]LLDPD_GROUP@|$(LLDPD_GROUP)|' $(srcdir)/$@.in >$@

conf/systemd/unifabric-import.service: conf/systemd/unifabric-import.service.in Makefile
	$(fill_in_unit)
conf/systemd/unifabric-lldpd-hook.service: conf/systemd/unifabric-lldpd-hook.service.in Makefile
	$(fill_in_unit)
conf/systemd/unifabric-report.service: conf/systemd/unifabric-report.service.in Makefile
	$(fill_in_unit)

CLEANFILES += $(systemdsystemunit_DATA)
EXTRA_DIST += \
	conf/systemd/unifabric-import.service.in \
	conf/systemd/unifabric-lldpd-hook.service.in \
	conf/systemd/unifabric-report.service.in
