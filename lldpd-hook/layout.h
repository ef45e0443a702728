/* This host as its monitor sees it: one device, whose ports are its NICs. */
#pragma once

#include "common/host/sample.h"
#include "common/telemetry/layout.h"

struct uf_port_key uf_host_port_key(const char *host, const char *nic);

/* 'sample' gives the speeds, and may be empty. The caller checks the arena. */
struct uf_layout uf_host_layout(const char *host, const struct uf_roster *roster,
				const struct uf_sample *sample);
