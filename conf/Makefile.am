crdsdir = $(pkgdatadir)/crds
dist_crds_DATA = \
	conf/crds/devicegroups.yaml \
	conf/crds/fabricactions.yaml \
	conf/crds/fabricalarms.yaml \
	conf/crds/fabricmaintenances.yaml \
	conf/crds/fabricnodes.yaml \
	conf/crds/fabrics.yaml \
	conf/crds/scaleoutleafgroups.yaml \
	conf/crds/switchendpoints.yaml

dist_pkgdata_DATA = conf/policies.yaml conf/rbac.yaml conf/unifabric.yaml

mibsdir = $(datadir)/snmp/mibs
dist_mibs_DATA = conf/UNIFABRIC-MIB.txt
