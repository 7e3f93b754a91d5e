/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A throwaway QEMU guest with no network, whose root is this host's files, read-only. */
#ifndef TW_LAUNCH_GUEST_H
#define TW_LAUNCH_GUEST_H

#include "target/kernel.h"

/* The status when the guest itself failed. */
#define GUEST_FAILED 125

struct guest {
	struct arena *arena;
	struct kernel *kernel;
	const char *directory; /* private, for sockets and the initramfs */
	struct strings command;
	const char *share; /* a folder that it may write to, at the same path; or NULL */
	int output; /* where its standard output goes */
	bool relays_input;
	int cpus;
	int memory_mb;
	bool parallel; /* emulated CPUs really run at once */
	bool count_instructions; /* the clock advances 1 ns for each */
	const char *kernel_arguments;
	struct strings qemu_arguments;
};

/* Passes output and signals through, and returns the command's exit status. */
int guest_run(struct guest *guest);

#endif
