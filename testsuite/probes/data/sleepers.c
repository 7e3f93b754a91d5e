// SPDX-License-Identifier: GPL-2.0-or-later
/* Has argv[1] threads wait in read(), for 77 bytes, all at once. */
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

static int ends[2];

static void *wait_in_read(void *unused)
{
	char bytes[77];

	return (void *)read(ends[0], bytes, sizeof(bytes));
}

int main(int argc, char **argv)
{
	long count = strtol(argv[1], NULL, 10);
	static pthread_t threads[10000];
	pthread_attr_t small;

	if (pipe(ends) || pthread_attr_init(&small) ||
	    pthread_attr_setstacksize(&small, MAX(32768, PTHREAD_STACK_MIN)))
		return 1;
	for (long i = 0; i < count; i++)
		if (pthread_create(&threads[i], &small, wait_in_read, NULL))
			return 2;
	sleep(2);
	close(ends[1]);
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
