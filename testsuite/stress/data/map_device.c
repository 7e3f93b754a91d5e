// SPDX-License-Identifier: GPL-2.0-or-later
/* map_device FILE: maps a device's registers, and gives the address to access(), and then a string's. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	void *registers = mmap(NULL, 4096, PROT_READ, MAP_SHARED, open(argv[1], O_RDWR), 0);

	if (registers == MAP_FAILED)
		return 1;
	/* With no such mode, the kernel does not look at the path. */
	syscall(SYS_faccessat, AT_FDCWD, registers, 0100);
	syscall(SYS_faccessat, AT_FDCWD, argv[1], 0100);
	return 0;
}
