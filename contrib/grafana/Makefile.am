grafanadir = $(pkgdatadir)/grafana
dist_grafana_DATA = \
	contrib/grafana/fabric.json \
	contrib/grafana/host.json \
	contrib/grafana/storage.json \
	contrib/grafana/switch.json
