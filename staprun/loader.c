// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/loader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "common/child.h"
#include "common/elf_image.h"
#include "common/file.h"
#include "runtime/abi.h"

#define REHEARSE "; stap --vm runs the script in a guest instead"
#define UNLOAD_TRIES 200

bool module_read(struct module *module, struct arena *arena, const char *path)
{
	const char *problem;

	*module = (struct module){ arena, path, .control = -1 };
	if (!file_read(path, &module->image))
		return complain("cannot read %s: %s", path, strerror(errno));
	problem = module_file_metadata(arena, &module->image, &module->metadata);
	return !problem || complain("cannot run %s: %s", path, problem);
}

static bool host_takes_modules(struct arena *arena)
{
	const char *disabled = file_read_text(arena, "/proc/sys/kernel/modules_disabled");

	if (!file_exists("/proc/modules"))
		return complain("this kernel was built without module support" REHEARSE);
	if (disabled && disabled[0] == '1')
		return complain("loading modules is turned off (kernel.modules_disabled)" REHEARSE);
	return true;
}

static bool fits_kernel(const struct module *module)
{
	const char *arch = metadata_get(&module->metadata, "arch") ?: "",
		   *release = metadata_get(&module->metadata, "release") ?: "";
	const char *wanted = metadata_get(&module->metadata, "build_id") ?: "", *running = NULL;
	struct utsname host;
	STRBUF(notes);

	uname(&host);
	if (!streq(arch, host.machine))
		return complain("%s was built for %s, and this host is %s", module->path, arch,
				host.machine);
	if (!streq(release, host.release))
		return complain(
			"%s was built for kernel %s, and this host runs %s; build it with stap -r %s",
			module->path, release, host.release, host.release);
	if (file_read("/sys/kernel/notes", &notes))
		running = elf_notes_build_id(module->arena, notes.data, notes.length);
	if (*wanted && running && !streq(wanted, running))
		return complain(
			"%s was built for another build of kernel %s (build id %s, not %s); if the kernel was updated, reboot",
			module->path, release, wanted, running);
	return true;
}

static bool load_needed_modules(const struct module *module)
{
	struct strings needed = metadata_get_all(module->arena, &module->metadata, "needs");

	vec_for_each(name, &needed) {
		const char *argv[] = { "/sbin/modprobe",
				       "-d",
				       secure_getenv("TAPWRIGHT_MODULE_ROOT") ?: "/",
				       "--",
				       name,
				       NULL };

		if (!file_exists(path_join(module->arena, "/sys/module", name)) &&
		    child_run(&(struct child){ argv }))
			return complain("cannot load the kernel module %s, which the script needs",
					name);
	}
	return true;
}

static int insert(const struct module *module)
{
	return syscall(SYS_init_module, module->image.data, module->image.length, "") ? errno : 0;
}

static bool explain_refusal(const struct module *module, int error)
{
	if (error == EPERM && geteuid())
		return complain("loading a module needs root" REHEARSE);
	if (error == EPERM)
		return complain(
			"this host does not let us load modules: it is a container, or its kernel is locked down" REHEARSE);
	if (error == EEXIST)
		return complain("%s is already loaded, and a signed module cannot be renamed",
				module_file_name(&module->image));
	return complain("the kernel refused %s: %s; its log may say more", module->path,
			strerror(error));
}

bool module_load(struct module *module)
{
	const char *control;
	int error;

	if (!host_takes_modules(module->arena) || !fits_kernel(module) ||
	    !load_needed_modules(module))
		return false;
	error = insert(module);
	if (error == EEXIST && !module_file_is_signed(&module->image) &&
	    module_file_rename(&module->image,
			       arena_printf(module->arena, "%.44s_%d",
					    module_file_name(&module->image), getpid())))
		error = insert(module);
	if (error)
		return explain_refusal(module, error);
	module->name = module_file_name(&module->image);
	control = arena_printf(module->arena, "/proc/" TW_CONTROL_PREFIX "%s", module->name);
	module->control = open(control, O_RDWR | O_CLOEXEC);
	return module->control >= 0 || complain("cannot open %s: %s", control, strerror(errno));
}

bool module_close(struct module *module)
{
	bool unloaded = true;

	close_fd(&module->control);
	/* A child that has not yet reached its exec still holds the control file. */
	for (int tries = 0; module->name && syscall(SYS_delete_module, module->name, O_NONBLOCK);
	     tries++) {
		if (errno != EWOULDBLOCK || tries == UNLOAD_TRIES) {
			unloaded = complain("cannot unload %s: %s", module->name, strerror(errno));
			break;
		}
		usleep(10000);
	}
	module->name = NULL;
	strbuf_deinit(&module->image);
	return unloaded;
}

bool module_request(struct module *module, unsigned long request, void *argument, const char *what)
{
	struct tw_status status = {};
	int error;

	if (ioctl(module->control, request, argument) == 0)
		return true;
	error = errno;
	ioctl(module->control, TW_IOC_STATUS, &status);
	return complain("%s: %s", what, status.refusal[0] ? status.refusal : strerror(error));
}
