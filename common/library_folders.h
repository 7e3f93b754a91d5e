/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where the dynamic loader looks, found by reading: asking the loader would run the user's code. */
#ifndef TW_COMMON_LIBRARY_FOLDERS_H
#define TW_COMMON_LIBRARY_FOLDERS_H

#include "common/user_elf.h"

struct library_search {
	const struct user_elf *program;
	const char *program_path; /* as its process knows it */
	const char *variable; /* LD_LIBRARY_PATH, or NULL */
	struct strings system; /* from library_system_folders() */
};

/* Those of the system whose root folder is @root, which is "" for our own. */
struct strings library_system_folders(struct arena *arena, const char *root);

/* In order, for the libraries that @user needs. */
struct strings library_folders(struct arena *arena, const struct library_search *search,
			       const struct user_elf *user, const char *user_path);

#endif
