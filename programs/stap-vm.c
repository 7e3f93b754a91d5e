// SPDX-License-Identifier: GPL-2.0-or-later
/* stap-vm: runs any command in the guest that stap --vm uses. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <unistd.h>

#include "common/file.h"
#include "common/signals.h"
#include "launch/guest.h"

static const char usage[] =
	"Usage: stap-vm [OPTION...] [--] COMMAND [ARGUMENT...]\n"
	"Runs a command as root in a throwaway guest, with this host's files read-only.\n\n"
	"  -r RELEASE     the kernel: a release, the start of one, or a build tree\n"
	"  -a ARCH        the kernel's architecture\n"
	"  -c CPUS        how many CPUs (2)\n"
	"  -m MEGABYTES   how much memory (2048)\n"
	"  -s FOLDER      a folder that the guest may write to\n"
	"  -k ARGUMENTS   more for the kernel's command line\n"
	"  -q ARGUMENT    one more for QEMU's\n"
	"  -p             run emulated CPUs in parallel\n"
	"  -i             count instructions: one CPU, whose clock advances 1 ns for each\n"
	"  -n             print the kernel's release, build tree and root, and run nothing\n"
	"  -V, --version  show the version\n"
	"  -h, --help     show this help\n";

static const struct option long_options[] = {
	{ "version", no_argument, NULL, 'V' },
	{ "help", no_argument, NULL, 'h' },
	{},
};

static bool parse_count(const char *text, int *count)
{
	int64_t number;

	if (!parse_number(text, &number) || number < 1 || number > 1 << 20)
		return complain("'%s' is not a count", text);
	*count = (int)number;
	return true;
}

static bool take_option(int letter, struct guest *guest, struct kernel_choice *choice)
{
	switch (letter) {
	case 'r':
		choice->release = optarg;
		return true;
	case 'a':
		choice->arch = optarg;
		return true;
	case 'c':
		return parse_count(optarg, &guest->cpus);
	case 'm':
		return parse_count(optarg, &guest->memory_mb);
	case 's':
		guest->share = path_resolve(guest->arena, optarg);
		return guest->share || complain("cannot share %s: %s", optarg, strerror(errno));
	case 'k':
		guest->kernel_arguments =
			arena_printf(guest->arena, "%s %s", guest->kernel_arguments ?: "", optarg);
		return true;
	case 'q':
		vec_push(guest->arena, &guest->qemu_arguments, optarg);
		return true;
	case 'p':
		guest->parallel = true;
		return true;
	case 'i':
		guest->count_instructions = true;
		guest->cpus = 1;
		return true;
	default:
		fputs(usage, stderr);
		return false;
	}
}

int main(int argc, char **argv)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	struct kernel kernel;
	struct guest guest = {
		&arena,	   &kernel,	     .output = STDOUT_FILENO, .relays_input = true,
		.cpus = 2, .memory_mb = 2048
	};
	struct kernel_choice choice = { .any_will_do = true };
	bool only_describe = false;
	int letter, status;

	while ((letter = getopt_long(argc, argv, "+r:a:c:m:s:k:q:pinVh", long_options, NULL)) !=
	       -1) {
		only_describe |= letter == 'n';
		if (letter == 'h')
			return fputs(usage, stdout) < 0;
		if (letter == 'V')
			return printf("Tapwright stap-vm %s\n", PACKAGE_VERSION) < 0;
		if (letter != 'n' && !take_option(letter, &guest, &choice))
			return 1;
	}
	if (!kernel_open(&kernel, &arena, &(struct cache){ &arena }, &choice))
		return 1;
	if (!kernel.build_directory)
		return !complain("%s", kernel_missing_headers(&kernel));
	if (only_describe)
		return printf("%s\n%s\n%s/\n", kernel.release, kernel.build_directory,
			      kernel.root) < 0;
	if (optind == argc)
		return !take_option('?', &guest, &choice);
	strings_add_all(&arena, &guest.command, (const char *const *)argv + optind);
	/* From here on there is a folder to remove. */
	block_ending_signals();
	guest.directory = make_temporary_directory(&arena);
	if (!guest.directory)
		return !complain("cannot make a temporary folder: %s", strerror(errno));
	status = guest_run(&guest);
	remove_tree(guest.directory);
	return status;
}
