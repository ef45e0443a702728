# There is no list of the page's files: 'embed' finds them, at every run of make.
nodist_contrib_cli_unifabric_SOURCES = contrib/web/assets.c
CLEANFILES += contrib/web/assets.c

contrib/web/assets.c: look-at-web
	@$(MKDIR_P) contrib/web
	@$(SHELL) $(srcdir)/contrib/web/embed $(srcdir)/contrib/web $@

dist-web:
	cd $(srcdir) && find contrib/web -name node_modules -prune -o -type f ! -name assets.c \
		! -name '*.o' ! -name '*.Po' ! -name .dirstamp -print | tar -cf - -T - | \
		(cd '$(abs_builddir)' && cd '$(distdir)' && tar -xf -)

.PHONY: look-at-web dist-web
