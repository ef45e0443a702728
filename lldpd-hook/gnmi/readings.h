/* Turns a sample into what a monitor takes. */
#pragma once

#include "lldpd-hook/gnmi/sample.h"

struct uf_switch_readings {
	struct UF_LIST(struct uf_reading) counters;
	struct UF_LIST(struct uf_pause_reading) pauses;
	struct UF_LIST(struct uf_module_reading) modules;
	struct uf_sensors sensors;
};

/* Gives what serves 'purposes', for the switch whose key is 'device'. The result lives in the
 * sample's arena. */
struct uf_switch_readings uf_sample_readings(struct uf_sample *sample, uint64_t device,
					     unsigned purposes);
