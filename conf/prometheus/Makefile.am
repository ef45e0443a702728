prometheusdir = $(pkgdatadir)/prometheus
dist_prometheus_DATA = conf/prometheus/alerts.yaml

EXTRA_DIST += conf/prometheus/alerts-test.yaml
