// SPDX-License-Identifier: GPL-2.0-or-later
/* A workload with known counts. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static int connect_to(struct sockaddr_in address)
{
	int client = socket(AF_INET, SOCK_STREAM, 0);
	int result = connect(client, (struct sockaddr *)&address, sizeof(address));

	close(client);
	return result;
}

int main(void)
{
	struct sockaddr_in address = { AF_INET, htons(7100), { htonl(INADDR_LOOPBACK) } };
	int file = open("/dev/shm/known", O_CREAT | O_RDWR | O_TRUNC, 0600), on = 1;
	int server = socket(AF_INET, SOCK_STREAM, 0);

	for (int i = 0; i < 12; i++)
		usleep(i == 5 ? 200000 : 10000);
	for (int i = 0; i < 300; i++)
		getppid();
	for (int i = 0; i < 40; i++)
		if (write(file, "1234567", 7) != 7 || fchdir(-1) != -1)
			return 1;

	/* Each truncation holds the inode's rwsem while it takes the mapping's. */
	if (mmap(NULL, 4096, PROT_READ, MAP_SHARED, file, 0) == MAP_FAILED)
		return 1;
	for (int i = 0; i < 77; i++)
		if (ftruncate(file, 4096) || ftruncate(file, 0))
			return 1;

	/* msync() takes mmap_lock as a reader, and mprotect() as a writer. */
	for (int i = 0; i < 900; i++) {
		msync((void *)4096, 4096, MS_SYNC);
		if (i % 3 == 0)
			mprotect((void *)4096, 4096, PROT_READ);
	}
	setsockopt(server, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
	if (connect_to(address) != -1 ||
	    bind(server, (struct sockaddr *)&address, sizeof(address)) || listen(server, 9))
		return 1;
	for (int i = 0; i < 5; i++)
		if (connect_to(address))
			return 1;
	return 0;
}
