EXTRA_DIST += conf/kustomization.yaml contrib/chart contrib/container contrib/kustomize

# Also where contrib/install-deps puts it.
HELM = PATH="$$PATH:$${XDG_CACHE_HOME:-$$HOME/.cache}/unifabric/helm/bin" helm

# The folder charts/ is a Helm repository, wherever it is served.
chart:
	$(HELM) package --destination charts $(srcdir)/contrib/chart
	$(HELM) repo index charts

kustomize:
	$(HELM) template unifabric $(srcdir)/contrib/chart --namespace unifabric \
		--kube-version 1.30.0 --show-only templates/hooks.yaml >hooks.yaml.new
	mv hooks.yaml.new $(srcdir)/contrib/kustomize/hooks.yaml

CLEANFILES += charts/index.yaml charts/unifabric-$(VERSION).tgz
