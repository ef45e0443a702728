#include "common/export/writer.h"
#include "common/model/labels.h"

#define API_VERSION "kueue.x-k8s.io/v1beta2"

int uf_write_kueue(struct uf_export *export)
{
	uf_export_topology(export, API_VERSION);

	cJSON *spec = uf_export_object(export, API_VERSION, "ResourceFlavor", UF_EXPORT_NAME);

	UF_ADD_TEXT(export, UF_ADD_OBJECT(export, spec, "nodeLabels"), UF_LABEL_HEALTHY, "true");
	UF_ADD_TEXT(export, spec, "topologyName", UF_EXPORT_NAME);
	return 0;
}
