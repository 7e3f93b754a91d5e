// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/load/host.h"

#include <stdio.h>
#include <sys/utsname.h>

#include "common/bundle.h"
#include "common/elf_image.h"
#include "common/file.h"
#include "staprun/load/refusal.h"

bool host_takes_modules(struct arena *arena)
{
	const char *disabled = file_read_text(arena, "/proc/sys/kernel/modules_disabled");

	if (!file_exists("/proc/modules"))
		return complain("this kernel was built without module support" REHEARSE);
	if (disabled && disabled[0] == '1')
		return complain("loading modules is turned off (kernel.modules_disabled)" REHEARSE);
	return true;
}

/* NULL if it is not known. */
static const char *running_build_id(struct arena *arena)
{
	STRBUF(notes);

	return file_read("/sys/kernel/notes", &notes) ?
		       elf_notes_build_id(arena, notes.data, notes.length) :
		       NULL;
}

bool host_fits(struct arena *arena, const struct metadata *metadata, const char *path)
{
	const char *arch = metadata_get(metadata, "arch") ?: "";
	const char *release = metadata_get(metadata, "release") ?: "";
	const char *wanted = metadata_get(metadata, "build_id") ?: "";
	const char *running = running_build_id(arena);
	struct utsname host;

	uname(&host);
	if (!streq(arch, host.machine))
		return complain("%s was built for %s, and this host is %s", path, arch,
				host.machine);
	if (!streq(release, host.release))
		return complain(
			"%s was built for kernel %s, and this host runs %s; build it with stap -r %s",
			path, release, host.release, host.release);
	if (*wanted && running && !streq(wanted, running))
		return complain(
			"%s was built for another build of kernel %s (build id %s, not %s); if the kernel was updated, reboot",
			path, release, wanted, running);
	return true;
}

static bool warn_if_off(struct arena *arena, const char *path, const char *mechanism)
{
	const char *setting = file_read_text(arena, path);

	if (!setting || setting[0] != '0')
		return false;
	fprintf(stderr, "WARNING: %s is 0, so the kernel does not fire probes that use %s\n", path,
		mechanism);
	return true;
}

/* The kernel accepts probes while these are off, and never fires them. */
bool host_silences_probes(struct arena *arena, const struct metadata *metadata)
{
	bool silenced;

	if (!metadata_get(metadata, "kprobes"))
		return false;
	silenced = warn_if_off(arena, "/sys/kernel/debug/kprobes/enabled", "kprobes");
#ifdef __x86_64__
	/* Here ftrace also delivers a kprobe at a function's entry. */
	silenced |= warn_if_off(arena, "/proc/sys/kernel/ftrace_enabled", "ftrace");
#endif
	return silenced;
}

bool host_pick_from_bundle(struct arena *arena, const char *path, struct strbuf *image)
{
	struct bundle bundle CLEANUP(bundle_deinit) = {};
	const char *running = running_build_id(arena);
	struct bundle_entry *best;
	struct utsname host;
	STRBUF(list);

	if (!bundle_read(&bundle, arena, path))
		return false;
	uname(&host);
	vec_for_each(entry, &bundle)
		strbuf_printf(&list, "\n  %s %s %s", entry->arch, entry->release, entry->build_id);
	best = bundle_find(&bundle, host.machine, host.release, running);
	if (!best)
		return complain(
			"%s has no module for this kernel (%s %s %s); add one with stap --update-bundle %s -r %s. It has:%s",
			path, host.machine, host.release, running ?: "", path, host.release,
			strbuf_text(&list));
	strbuf_deinit(image);
	*image = best->image;
	best->image = (struct strbuf){};
	return true;
}

const char *host_find_module(struct arena *arena, const char *name, const char *release)
{
	struct utsname host;
	const char *places[2];

	if (strchr(name, '/') || (file_exists(name) && !is_directory(name)))
		return name;
	uname(&host);
	places[0] = arena_printf(arena, "/lib/modules/%s/systemtap/%s%s", release ?: host.release,
				 name, ends_with(name, ".ko") ? "" : ".ko");
	places[1] = arena_printf(arena, "/var/lib/tapwright/%s.bundle", name);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		if (file_exists(places[i]))
			return places[i];
	return name;
}
