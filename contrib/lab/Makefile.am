EXTRA_DIST += contrib/lab/functions.sh contrib/lab/unifabric_lab
