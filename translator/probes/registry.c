// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/registry.h"

#include "lower/operators.h"
#include "probes/kernel/code.h"
#include "probes/process/search.h"

/* Each is an array that ends with an empty row. */
extern const struct probe_family session_families[];
extern const struct probe_family perf_families[];
extern const struct probe_family process_function_families[];
extern const struct probe_family process_lifecycle_families[];
extern const struct probe_family process_mark_families[];
extern const struct probe_family process_plt_families[];
extern const struct probe_family timer_families[];
extern const struct probe_family kernel_function_families[];
extern const struct probe_family followed_families[];
extern const struct probe_family tracepoint_families[];
extern const struct probe_family syscall_families[];
extern const struct probe_family procfs_families[];
extern const struct probe_family watchpoint_families[];
extern const struct probe_family netfilter_families[];

// clang-format off
static const struct probe_family *const registry[] = {
	session_families,
	perf_families,
	process_function_families,
	process_lifecycle_families,
	process_mark_families,
	process_plt_families,
	timer_families,
	kernel_function_families,
	followed_families,
	tracepoint_families,
	syscall_families,
	procfs_families,
	watchpoint_families,
	netfilter_families,
};
// clang-format on

extern const struct at_operator errno_operator, field_operator, field_length_operator,
	perf_operator;

const struct family_services family_services = {
	.operators =
		(const struct at_operator *const[]){ &errno_operator, &field_operator,
						     &field_length_operator, &perf_operator, NULL },
	.kernel_file = kernel_code_file_unopened,
	.kernel_file_with_dwarf = kernel_code_file,
	.program_file = process_code_file,
};

const struct probe_family *probe_family_at(size_t index)
{
	for (size_t i = 0; i < ARRAY_SIZE(registry); i++)
		for (const struct probe_family *family = registry[i]; family->pattern; family++)
			if (!index--)
				return family;
	return NULL;
}

struct point_list probe_family_points(struct arena *arena, const struct probe_family *family)
{
	struct strings forms = expand_braces(arena, family->pattern);
	struct point_list points = {};

	vec_for_each(form, &forms) {
		struct probe_point *point = arena_alloc(arena, sizeof(*point));
		struct strings parts = strings_split(arena, form, ".");

		vec_for_each(part, &parts) {
			struct component component = { arena_strndup(arena, part,
								     strcspn(part, "(")) };

			if (ends_with(part, "(number)"))
				component.argument = node_number(arena, NULL, 0);
			else if (ends_with(part, "(string)"))
				component.argument = node_string(arena, NULL, "");
			vec_push(arena, &point->components, component);
		}
		vec_push(arena, &points, point);
	}
	return points;
}
