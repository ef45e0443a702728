# The pages of the plugin and the hook are in their folders.
made_pages = contrib/man/unifabric.1 contrib/man/unifabric.yaml.5
nodist_man_MANS = $(made_pages)
CLEANFILES += $(made_pages)
EXTRA_DIST += contrib/man/describe-cli contrib/man/describe-config

contrib/man/unifabric.1: contrib/man/describe-cli contrib/cli/unifabric$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(srcdir)/contrib/man/describe-cli contrib/cli/unifabric >$@.part && mv $@.part $@

contrib/man/unifabric.yaml.5: contrib/man/describe-config conf/unifabric.yaml
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(srcdir)/contrib/man/describe-config $(srcdir)/conf/unifabric.yaml >$@.part && mv $@.part $@
