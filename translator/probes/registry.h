/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Every probe family. */
#ifndef TW_PROBES_REGISTRY_H
#define TW_PROBES_REGISTRY_H

#include "lower/provider.h"

extern const struct family_services family_services;

/* NULL past the last. */
const struct probe_family *probe_family_at(size_t index);

/* The family's pattern, multiplied out. Each argument is a placeholder of the right kind. */
struct point_list probe_family_points(struct arena *arena, const struct probe_family *family);

#endif
