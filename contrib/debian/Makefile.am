EXTRA_DIST += \
	contrib/debian/changelog.in \
	contrib/debian/control \
	contrib/debian/copyright \
	contrib/debian/rules \
	contrib/debian/source/format \
	contrib/debian/unifabric-lldpd-hook.install \
	contrib/debian/unifabric-lldpd-hook.lintian-overrides \
	contrib/debian/unifabric-opensm-plugin.install \
	contrib/debian/unifabric-opensm-plugin.lintian-overrides \
	contrib/debian/unifabric-opensm-plugin.triggers \
	contrib/debian/unifabric.dirs \
	contrib/debian/unifabric.docs \
	contrib/debian/unifabric.install \
	contrib/debian/unifabric.links \
	contrib/debian/unifabric.postrm \
	contrib/rpm/unifabric.spec

# Builds the tarball into deb/*.deb. Of configure's options, only OpenSM's headers carry over.
deb: dist
	rm -rf deb && mkdir deb && tar -C deb -xzf $(distdir).tar.gz
	cp -R deb/$(distdir)/contrib/debian deb/$(distdir)
	sed -e 's/[@]VERSION@/$(VERSION)/' -e "s/[@]DATE@/`date -uR -r $(srcdir)/configure.ac`/" \
		deb/$(distdir)/debian/changelog.in >deb/$(distdir)/debian/changelog
	test '$(OPENSM_HEADERS)' = /usr/include/infiniband || set -- -Ppkg.unifabric.other-opensm; \
	cd deb/$(distdir) && MAKEFLAGS= OPENSM_HEADERS='$(OPENSM_HEADERS)' \
		dpkg-buildpackage --build=binary --no-sign "$$@"
	rm -rf deb/$(distdir)
