// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/pmu_host.h"

#include <stdlib.h>
#include <strings.h>

#include "common/file.h"

static const char *machine_path(struct arena *arena, const char *path)
{
	return arena_printf(arena, "%s%s", secure_getenv("TAPWRIGHT_MACHINE") ?: "", path);
}

static const char *read_line(struct arena *arena, const char *folder, const char *name)
{
	const char *text = file_read_text(arena, path_join(arena, folder, name));

	return text ? arena_strndup(arena, text, strcspn(text, "\n")) : NULL;
}

/* The PMUs of other things have a "cpumask". */
struct pmu_kinds pmu_host_kinds(struct arena *arena)
{
	const char *devices = machine_path(arena, "/sys/bus/event_source/devices");
	struct strings names = list_directory(arena, devices);
	struct pmu_kinds kinds = {};

	vec_for_each(name, &names) {
		const char *folder = path_join(arena, devices, name),
			   *cpus = read_line(arena, folder, "cpus");

		if (cpus || streq(name, "cpu"))
			vec_push(arena, &kinds,
				 (struct pmu_kind){
					 .name = name,
					 .folder = folder,
					 .cpus = cpus,
					 .type = strtoul(read_line(arena, folder, "type") ?: "0",
							 NULL, 10) });
	}
	if (kinds.count == 1)
		kinds.items[0].cpus = NULL;
	return kinds;
}

const char *pmu_host_identity(struct arena *arena)
{
	static const char *const keys[] = { "vendor_id\t", "cpu family\t", "CPU implementer\t",
					    "model\t", "CPU part\t" };
	struct strings lines = strings_split(
		arena, file_read_text(arena, machine_path(arena, "/proc/cpuinfo")) ?: "", "\n");
	struct strings parts = {}, found = {};

	vec_for_each(line, &lines) {
		for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
			if (!starts_with(line, keys[i]) || !strstr(line, ": "))
				continue;
			vec_push(arena, &parts,
				 replace_all(arena, strstr(line, ": ") + 2, " ", ""));
			/* The last two end a CPU's. */
			if (i < ARRAY_SIZE(keys) - 2)
				continue;
			if (!strings_contain(&found, strings_join(arena, &parts, "-")))
				vec_push(arena, &found, strings_join(arena, &parts, "-"));
			parts = (struct strings){};
		}
	}
	strings_sort(&found);
	return found.count ? strings_join(arena, &found, "+") : NULL;
}

bool pmu_is_identity(const char *text)
{
	return strchr(text, '-');
}

static unsigned long long *field_named(struct pmu_code *code, const char *name)
{
	return streq(name, "config")  ? &code->config :
	       streq(name, "config1") ? &code->config1 :
	       streq(name, "config2") ? &code->config2 :
					NULL;
}

/* @format is such as "config:0-7,32-35", whose ranges take the value's bits from the lowest. */
static bool deposit(struct arena *arena, struct pmu_code *code, const char *format,
		    unsigned long long value)
{
	struct strings parts = strings_split(arena, format, ":,");
	unsigned long long *field = parts.count ? field_named(code, parts.items[0]) : NULL;

	for (unsigned i = 1; field && i < parts.count; i++) {
		char *end;
		unsigned long bit = strtoul(parts.items[i], &end, 10),
			      last = *end ? strtoul(end + 1, NULL, 10) : bit;

		for (; bit <= last && bit < 64; bit++, value >>= 1)
			*field |= (value & 1) << bit;
	}
	return field && !value;
}

/* Such as "event=0xcd,umask=0x1,inv". */
static const char *encode_terms(struct arena *arena, const struct pmu_kind *kind, const char *text,
				struct pmu_code *code)
{
	struct strings terms = strings_split(arena, text, ",");

	vec_for_each(term, &terms) {
		const char *name = arena_strndup(arena, term, strcspn(term, "="));
		const char *format =
			field_named(code, name) ?
				arena_printf(arena, "%s:0-63", name) :
				read_line(arena, path_join(arena, kind->folder, "format"), name);
		char *end = "";
		unsigned long long value =
			strchr(term, '=') ? strtoull(term + strlen(name) + 1, &end, 0) : 1;

		if (!streq(name, "period") &&
		    (*end || !format || !deposit(arena, code, format, value)))
			return arena_printf(
				arena, "the kernel lists it with '%s', which cannot be encoded",
				term);
	}
	return NULL;
}

/* NAME.scale and the like are about NAME. */
static struct strings listed_names(struct arena *arena, const struct pmu_kind *kind)
{
	struct strings files = list_directory(arena, path_join(arena, kind->folder, "events")),
		       names = {};

	vec_for_each(file, &files)
		if (!strchr(file, '.'))
			vec_push(arena, &names, file);
	return names;
}

const char *pmu_encode_listed(struct arena *arena, const struct pmu_kind *kind, const char *event,
			      struct pmu_code *code)
{
	struct strings names = listed_names(arena, kind);
	const char *modifiers;

	event += starts_with(event, PMU_SYSFS_PREFIX) ? strlen(PMU_SYSFS_PREFIX) : 0;
	modifiers = strchrnul(event, ':');
	*code = (struct pmu_code){ .type = kind->type };
	vec_for_each(name, &names)
		if (!strcasecmp(name, arena_strndup(arena, event, modifiers - event)) &&
		    pmu_add_modes(modifiers, code))
			return encode_terms(
				arena, kind,
				read_line(arena, path_join(arena, kind->folder, "events"), name) ?:
												   "",
				code);
	return "event not found";
}

void pmu_add_listed_events(struct arena *arena, struct pmu_events *events)
{
	struct pmu_kinds kinds = pmu_host_kinds(arena);

	vec_for_each(kind, &kinds) {
		struct strings names = listed_names(arena, &kind);

		vec_for_each(name, &names)
			vec_push(arena, events,
				 (struct pmu_event){ .name = kind.cpus ?
								     arena_printf(arena, "%s@%s",
										  name, kind.name) :
								     name,
						     .description = "Listed by the kernel" });
	}
}
