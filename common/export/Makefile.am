common_libcommon_la_SOURCES += \
	common/export/blocks.c \
	common/export/dot.c \
	common/export/export.c common/export/export.h \
	common/export/kai.c \
	common/export/kueue.c \
	common/export/picture.c common/export/picture.h \
	common/export/slurm.c common/export/slurm.h \
	common/export/slurm-block.c \
	common/export/slurm-tree.c \
	common/export/slurm-yaml.c \
	common/export/volcano.c \
	common/export/writer.h
