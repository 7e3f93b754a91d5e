// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/load/kernel_calls.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/child.h"
#include "common/file.h"
#include "runtime/shared/abi.h"
#include "staprun/load/host.h"
#include "staprun/load/refusal.h"

#define UNLOAD_TRIES 200

static bool load_needed_modules(struct arena *arena, const struct metadata *metadata)
{
	struct strings needed = metadata_get_all(arena, metadata, "needs");
	const char *root = secure_getenv("TAPWRIGHT_MODULE_ROOT") ?: "/";

	vec_for_each(name, &needed) {
		const char *argv[] = { "/sbin/modprobe", "-d", root, "--", name, NULL };

		if (!file_exists(path_join(arena, "/sys/module", name)) &&
		    child_run(&(struct child){ argv }))
			return complain("cannot load the kernel module %s, which the script needs",
					name);
	}
	return true;
}

bool rename_uniquely(struct arena *arena, struct strbuf *image)
{
	const char *name = module_file_name(image);

	if (module_file_is_signed(image))
		return complain("%s is signed, and a signed module cannot be renamed", name);
	return module_file_rename(image, arena_printf(arena, "%.44s_%d", name, getpid())) ||
	       complain("cannot rename %s", name);
}

static int insert(const struct strbuf *image)
{
	return syscall(SYS_init_module, image->data, image->length, "") ? errno : 0;
}

/*
 * LoadPin and IMA accept only a file. It may change after it is compared, so this is for root alone,
 * whom no check of the bytes holds back.
 */
static int insert_from_file(const struct strbuf *image, const char *path, int refusal)
{
	int file CLEANUP(close_fd) = getuid() ? -1 : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	STRBUF(contents);

	if (file < 0 || !fd_read_all(file, &contents, image->length) ||
	    contents.length != image->length ||
	    memcmp(contents.data, image->data, image->length) != 0)
		return refusal;
	return syscall(SYS_finit_module, file, "", 0) ? errno : 0;
}

bool kernel_load(struct arena *arena, struct strbuf *image, const char *path)
{
	struct metadata metadata;
	const char *problem = module_file_metadata(arena, image, &metadata);
	int log CLEANUP(close_fd) = -1, error;

	if (problem)
		return complain("cannot run %s: %s", path, problem);
	if (!host_takes_modules(arena) || !host_fits(arena, &metadata, path) ||
	    !load_needed_modules(arena, &metadata))
		return false;
	log = kernel_log_open();
	error = insert(image);
	if (error == EPERM || error == EACCES)
		error = insert_from_file(image, path, error);
	if (error == EEXIST && !module_file_is_signed(image) && rename_uniquely(arena, image))
		error = insert(image);
	return !error || explain_refusal(arena, image, path, error, log);
}

const char *control_path(struct arena *arena, const char *name)
{
	return arena_printf(arena, "/proc/" TW_CONTROL_PREFIX "%s", name);
}

int kernel_open_control(struct arena *arena, const char *name)
{
	int control = open(control_path(arena, name), O_RDWR | O_CLOEXEC);

	if (control < 0 && errno == ENOENT)
		complain("no script named %s is loaded", name);
	else if (control < 0 && errno == EBUSY)
		complain("cannot attach to %s: a staprun is attached to it", name);
	else if (control < 0)
		complain("cannot open %s: %s", control_path(arena, name), strerror(errno));
	return control;
}

bool kernel_unload(const char *name)
{
	/* A child that has not yet reached its exec still holds the control file. */
	for (int tries = 0; syscall(SYS_delete_module, name, O_NONBLOCK); tries++) {
		if (errno != EWOULDBLOCK || tries == UNLOAD_TRIES)
			return complain("cannot remove %s: %s", name,
					errno == EWOULDBLOCK ? "a staprun is attached to it" :
							       strerror(errno));
		usleep(10000);
	}
	return true;
}
