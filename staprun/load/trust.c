// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/load/trust.h"

#include <errno.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "common/keys/signature.h"
#include "staprun/load/kernel_calls.h"

bool trust_admits_caller(void)
{
	const struct group *group = getgrnam(TRUST_GROUP);

	return (group && (getgid() == group->gr_gid || group_member(group->gr_gid))) ||
	       complain("only root and the members of the group " TRUST_GROUP " can run modules");
}

static bool is_roots_alone(const char *path)
{
	struct stat status;

	if (lstat(path, &status))
		return complain("no module is approved: cannot read %s: %s", path, strerror(errno));
	return (!status.st_uid && !S_ISLNK(status.st_mode) &&
		!(status.st_mode & (S_IWGRP | S_IWOTH))) ||
	       complain(
		       "no module is approved: %s must belong to root, be writable by nobody else, and be no link",
		       path);
}

static bool database_is_safe(struct arena *arena)
{
	struct strings files = list_directory(arena, TRUST_DATABASE);

	for (const char *path = TRUST_DATABASE; !streq(path, "/");
	     path = path_directory(arena, path))
		if (!is_roots_alone(path))
			return false;
	vec_for_each(file, &files)
		if (!is_roots_alone(path_join(arena, TRUST_DATABASE, file)))
			return false;
	return true;
}

bool trust_load(struct arena *arena, struct strbuf *image, uid_t caller)
{
	const char *signer, *name;

	if (!database_is_safe(arena))
		return false;
	if (!signature_verify(arena, image, "the module", TRUST_DATABASE, &signer))
		return complain(
			"without root, only modules signed by a certificate in " TRUST_DATABASE
			" can run");
	if (!kernel_load(arena, image, "the module"))
		return false;
	name = module_file_name(image);
	/* The control file's owner is the record of whose session it is. It goes with the module. */
	if (!chown(control_path(arena, name), caller, 0))
		return true;
	complain("cannot mark %s as yours: %s", name, strerror(errno));
	kernel_unload(name);
	return false;
}

bool trust_owns(struct arena *arena, const char *name, uid_t caller)
{
	struct stat status;

	if (!module_name_is_valid(name) || stat(control_path(arena, name), &status))
		return complain("no script named %s is loaded", name);
	return status.st_uid == caller || complain("%s belongs to another user", name);
}
