EXTRA_DIST += \
	contrib/lab/unifabric_lab/__init__.py \
	contrib/lab/unifabric_lab/api.py \
	contrib/lab/unifabric_lab/audit.py \
	contrib/lab/unifabric_lab/cluster.py \
	contrib/lab/unifabric_lab/errors.py \
	contrib/lab/unifabric_lab/lab.py \
	contrib/lab/unifabric_lab/pki.py \
	contrib/lab/unifabric_lab/process.py \
	contrib/lab/unifabric_lab/product.py \
	contrib/lab/unifabric_lab/programs.py \
	contrib/lab/unifabric_lab/py.typed \
	contrib/lab/unifabric_lab/signals.py \
	contrib/lab/unifabric_lab/waiting.py \
	contrib/lab/unifabric_lab/watch.py
