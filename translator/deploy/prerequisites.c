// SPDX-License-Identifier: GPL-2.0-or-later
#include "deploy/prerequisites.h"

#include "common/file.h"
#include "common/keys/database.h"
#include "debuginfo/kernel_dwarf.h"
#include "target/toolchain.h"

static struct prerequisite check_headers(const struct kernel *kernel)
{
	struct arena *arena = kernel->arena;

	if (kernel->build_directory)
		return (struct prerequisite){ .name = "headers",
					      .detail = kernel->build_directory };
	return (struct prerequisite){
		.name = "headers",
		.standing = PREREQUISITE_LACKING,
		.detail = arena_printf(arena, "there are none for kernel %s", kernel->release),
		.packages = { [PACKAGES_APT] =
				      arena_printf(arena, "linux-headers-%s", kernel->release),
			      [PACKAGES_DNF] = arena_printf(arena, "kernel-devel-uname-r = %s",
							    kernel->release) },
	};
}

static struct prerequisite check_program(const struct kernel *kernel, const char *name,
					 const char *program)
{
	const char *path = toolchain_find(kernel, program),
		   *base = strstr(program, "gcc") ?: program;
	struct arena *arena = kernel->arena;
	const char *for_apt = base, *for_dnf = arena_strndup(arena, base, strcspn(base, "-"));

	if (path)
		return (struct prerequisite){ .name = name, .detail = path };
	if (starts_with(base, "gcc") && kernel->arch != arch_of_host()) {
		for_apt = replace_all(
			arena, arena_printf(arena, "%s-%s-linux-gnu", base, kernel->arch->machine),
			"_", "-");
		for_dnf = arena_printf(arena, "gcc-%s-linux-gnu", kernel->arch->machine);
	} else if (starts_with(base, "ld.")) {
		for_apt = base + strlen("ld.");
		for_dnf = "lld";
	}
	return (struct prerequisite){
		.name = name,
		.standing = PREREQUISITE_LACKING,
		.detail = arena_printf(arena, "%s is not installed", program),
		.packages = { [PACKAGES_APT] = for_apt, [PACKAGES_DNF] = for_dnf },
	};
}

/* No package is offered, since installing an image changes what the host boots. */
static struct prerequisite check_symbols(struct kernel *kernel)
{
	const char *problem = kernel_image(kernel)->problem;

	return (struct prerequisite){
		.name = "symbols",
		.standing = problem ? PREREQUISITE_LACKING : PREREQUISITE_MET,
		.detail = problem ?:
				    arena_printf(kernel->arena, "%zu",
						 kernel_image(kernel)->symbol_count),
	};
}

static struct prerequisite check_btf(const struct kernel *kernel)
{
	struct prerequisite btf = { .name = "BTF", .standing = PREREQUISITE_NOTED };

	if (!kernel_has_option(kernel, "CONFIG_DEBUG_INFO_BTF"))
		btf.detail = "the kernel has none, so $variables and @cast need the debug package";
	else if (!kernel_has_option(kernel, "CONFIG_DEBUG_INFO_BTF_MODULES"))
		btf.detail = "modules have none, so their $variables need the debug package";
	else
		return (struct prerequisite){ .name = "BTF",
					      .detail = "for the kernel and its modules" };
	return btf;
}

static struct prerequisite check_dwarf(struct debuginfo *info, bool wanted)
{
	struct arena *arena = info->kernel->arena;
	const char *why_not, *release = info->kernel->release;

	if (kernel_dwarf(info, NULL, false, &why_not))
		return (struct prerequisite){ .name = "debug package", .detail = "present" };
	wanted |= !kernel_has_option(info->kernel, "CONFIG_DEBUG_INFO_BTF");
	return (struct prerequisite){
		.name = "debug package",
		.standing = wanted ? PREREQUISITE_LACKING : PREREQUISITE_NOTED,
		.detail = "none; statements, inlined functions and local variables need it",
		.packages = { [PACKAGES_APT] = kernel_debug_package(info->kernel),
			      [PACKAGES_DNF] =
				      arena_printf(arena, "kernel-debuginfo-%s", release) },
	};
}

static struct prerequisite check_options(const struct kernel *kernel)
{
	static const char *const needed[] = { "CONFIG_MODULES",	    "CONFIG_MODULE_UNLOAD",
					      "CONFIG_KALLSYMS",    "CONFIG_KPROBES",
					      "CONFIG_TRACEPOINTS", "CONFIG_PROC_FS" };
	struct strings missing = {};

	for (size_t i = 0; i < ARRAY_SIZE(needed); i++)
		if (!kernel_has_option(kernel, needed[i]))
			vec_push(kernel->arena, &missing, needed[i]);
	if (!missing.count)
		return (struct prerequisite){ .name = "options",
					      .detail = "modules, kprobes and tracepoints" };
	return (struct prerequisite){
		.name = "options",
		.standing = PREREQUISITE_LACKING,
		.detail = arena_printf(kernel->arena, "the kernel was built without %s",
				       strings_join(kernel->arena, &missing, ", ")),
	};
}

static bool file_has(struct arena *arena, const char *path, const char *text)
{
	return strstr(file_read_text(arena, path) ?: "", text);
}

static struct prerequisite check_loading(struct arena *arena)
{
	struct prerequisite loading = { .name = "loading", .standing = PREREQUISITE_LACKING };

	if (!file_exists("/proc/modules"))
		loading.detail =
			"the running kernel has no module support; stap --vm runs a script in a guest";
	else if (file_has(arena, "/proc/sys/kernel/modules_disabled", "1"))
		loading.detail = "kernel.modules_disabled is set until the next boot";
	else
		return (struct prerequisite){ .name = "loading",
					      .detail = "root may load modules" };
	return loading;
}

static struct prerequisite check_lockdown(struct arena *arena)
{
	static const char path[] = "/sys/kernel/security/lockdown";
	struct prerequisite lockdown = { .name = "lockdown", .standing = PREREQUISITE_NOTED };

	if (file_has(arena, path, "[confidentiality]"))
		lockdown.detail = "confidentiality: modules must be signed";
	else if (file_has(arena, path, "[integrity]"))
		lockdown.detail = "integrity: modules must be signed";
	else
		return (struct prerequisite){ .name = "lockdown", .detail = "none" };
	return lockdown;
}

static struct prerequisite check_signing(struct arena *arena)
{
	bool is_needed = check_lockdown(arena).standing != PREREQUISITE_MET ||
			 file_has(arena, "/sys/module/module/parameters/sig_enforce", "Y");

	if (!is_needed)
		return (struct prerequisite){ .name = "signing", .detail = "not needed" };
	if (file_exists(path_join(arena, key_database_default(arena), "key4.db")))
		return (struct prerequisite){
			.name = "signing",
			.standing = PREREQUISITE_NOTED,
			.detail =
				"needed: give stap --sign-module, with a key that mokutil has enrolled",
		};
	return (struct prerequisite){
		.name = "signing",
		.standing = PREREQUISITE_LACKING,
		.detail =
			"needed, and there is no key: run stap-sign keygen, and enrol it as stap-sign(1) says",
		.packages = { [PACKAGES_APT] = "mokutil", [PACKAGES_DNF] = "mokutil" },
	};
}

struct prerequisites check_prerequisites(struct debuginfo *info, bool wants_dwarf)
{
	struct kernel *kernel = info->kernel;
	struct arena *arena = kernel->arena;
	struct prerequisites found = {};

	vec_push(arena, &found, check_headers(kernel));
	vec_push(arena, &found, check_program(kernel, "make", "make"));
	if (kernel->build_directory) {
		struct strings programs = toolchain_programs(kernel);

		vec_for_each(program, &programs)
			vec_push(
				arena, &found,
				check_program(kernel, program_at ? "linker" : "compiler", program));
		vec_push(arena, &found, check_options(kernel));
		vec_push(arena, &found, check_symbols(kernel));
		vec_push(arena, &found, check_btf(kernel));
		vec_push(arena, &found, check_dwarf(info, wants_dwarf));
	}
	if (kernel->is_running) {
		vec_push(arena, &found, check_loading(arena));
		vec_push(arena, &found, check_lockdown(arena));
		vec_push(arena, &found, check_signing(arena));
	}
	return found;
}
