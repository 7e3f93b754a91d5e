// SPDX-License-Identifier: GPL-2.0-or-later
/* Small workloads with known counts. The first argument names one, and the second may be its size or its folder. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <netdb.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline, noclone))
#define PAGE 4096L
#define PORT 7200

static const char *argument;
static char block[16 * PAGE] __attribute__((aligned(PAGE)));

static long must(long result)
{
	if (result < 0) {
		perror("chores");
		exit(1);
	}
	return result;
}

static long size(void)
{
	return strtol(argument, NULL, 10);
}

static void spin(long milliseconds)
{
	struct timespec start, now;

	clock_gettime(CLOCK_MONOTONIC, &start);
	do
		clock_gettime(CLOCK_MONOTONIC, &now);
	while ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1000000 <
	       milliseconds);
}

static void on_first_cpu(void)
{
	must(sched_setaffinity(0, sizeof(long), (cpu_set_t *)&(long){ 1 }));
}

static KEPT void *worker(void *unused)
{
	return unused;
}

static void processes(void)
{
	pthread_t thread;
	pid_t child;

	if (!fork()) {
		execl("/no/such/program", "missing", NULL);
		execl("/bin/sh", "sh", "-c", "exit 3", "two words", "line\nbreak", NULL);
	}
	wait(NULL);
	child = fork();
	if (!child)
		pause();
	usleep(100000);
	kill(child, 0);
	syscall(SYS_pidfd_send_signal, syscall(SYS_pidfd_open, child, 0), SIGTERM, NULL, 0);
	wait(NULL);
	kill(child, SIGUSR1);
	for (int i = 0; i < 3; i++)
		if (pthread_create(&thread, NULL, worker, NULL) || pthread_join(thread, NULL))
			exit(1);
	printf("child %d\n", child);
	must(nice(-1) + 2);
	must(setuid(1234));
	must(-!chroot("/"));
}

static void files(void)
{
	char deep[3000] = "/dev/shm/";
	int file = (int)must(open("/dev/shm/chore", O_CREAT | O_RDWR, 0600));
	struct stat status;

	memset(block, 0, 1000); /* or some kernels begin the first write twice */
	for (int i = 0; i < 5; i++)
		must(write(file, block, 1000));
	for (int i = 0; i < 3; i++)
		must(pread(file, block, 2000, 4000));
	must(fsync(file) | stat("/dev/shm/chore", &status));
	stat("/dev/shm/absent", &status);
	open("/dev/shm/absent", O_RDONLY);
	memset(deep + strlen(deep), '/', 2000);
	open(strcat(deep, "far"), O_WRONLY);
	usleep(50000);
	must(unlink("/dev/shm/chore"));
	mkdir("/dev/shm/place", 0700);
	must(mount("chores", "/dev/shm/place", "tmpfs", MS_NOEXEC, "size=1m") |
	     umount("/dev/shm/place"));
	umount("/dev/shm/place");
	for (int i = 0; i < 500; i++)
		must(access("/dev/null", F_OK));
}

static void many_files(void)
{
	int busy = (int)must(open("/dev/shm/busy", O_CREAT | O_WRONLY, 0600));
	char name[64];

	must(write(busy, block, 5000));
	for (long i = 0; i < size(); i++) {
		int file;

		snprintf(name, sizeof(name), "/dev/shm/many%ld", i);
		file = (int)must(open(name, O_CREAT | O_WRONLY, 0600));
		must(write(file, block, 1) | close(file) | unlink(name));
	}
}

/* Writes 256 pages, sends them to the disk, and reads them twice: from there, and from the cache. */
static void cache(void)
{
	int file;

	must(chdir(argument));
	file = (int)must(open("cached", O_CREAT | O_RDWR | O_TRUNC, 0600));
	for (int i = 0; i < 16; i++)
		must(write(file, block, sizeof(block)));
	must(syncfs(file) | posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED));
	for (long i = 0; i < 32; i++)
		must(pread(file, block, sizeof(block), i % 16 * (long)sizeof(block)));
}

static void disk(void)
{
	int device = (int)must(open(argument, O_RDWR | O_DIRECT));

	for (long i = 0; i < 9; i++)
		must(pwrite(device, block, 2 * PAGE, i * 16 * PAGE));
	for (long i = 0; i < 4; i++)
		must(pread(device, block, PAGE, i * 16 * PAGE));
}

static struct sockaddr_in address_of(long host, int port)
{
	return (struct sockaddr_in){ .sin_family = AF_INET,
				     .sin_port = htons(port),
				     .sin_addr.s_addr = htonl(0x7f000000 + host) };
}

static int listener(void)
{
	struct sockaddr_in address = address_of(1, PORT);
	int server = socket(AF_INET, SOCK_STREAM, 0);

	must(setsockopt(server, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)));
	must(bind(server, (void *)&address, sizeof(address)) | listen(server, 16));
	return server;
}

/* The client sends 3000 bytes, and gets 100. It ends with a reset if there are many, so that no port is left waiting. */
static void converse(int server, long pause_us)
{
	struct sockaddr_in address = address_of(1, PORT);
	int client = socket(AF_INET, SOCK_STREAM, 0), served;

	must(connect(client, (void *)&address, sizeof(address)));
	served = (int)must(accept(server, NULL, NULL));
	must(send(client, block, 3000, 0));
	must(recv(served, block, 3000, MSG_WAITALL));
	must(send(served, block, 100, 0));
	must(recv(client, block, 100, MSG_PEEK) | recv(client, block, 100, MSG_WAITALL));
	if (pause_us)
		usleep(pause_us);
	else
		setsockopt(client, SOL_SOCKET, SO_LINGER, &(struct linger){ .l_onoff = 1 },
			   sizeof(struct linger));
	close(client);
	close(served);
}

static void network(void)
{
	struct sockaddr_in6 nobody = { .sin6_family = AF_INET6,
				       .sin6_port = htons(9),
				       .sin6_addr = in6addr_loopback };
	int server = listener();

	for (int i = 0; i < 3; i++)
		converse(server, 30000);
	must(-!connect(socket(AF_INET6, SOCK_STREAM, 0), (void *)&nobody, sizeof(nobody)));
}

static void many_connections(void)
{
	int server = listener();

	for (long i = 0; i < size(); i++)
		converse(server, 0);
}

/* A full queue drops the last one's first packet, which is sent again after a second. */
static void losses(void)
{
	struct sockaddr_in address = address_of(1, PORT);
	int server = listener();

	must(listen(server, 0));
	for (int i = 0; i < 2; i++)
		if (connect(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0), (void *)&address,
			    sizeof(address)) &&
		    errno != EINPROGRESS)
			exit(1);
	usleep(1500000);
}

static void names(void)
{
	struct addrinfo *found, numeric = { .ai_flags = AI_NUMERICHOST };

	if (getaddrinfo("127.0.0.7", NULL, &numeric, &found) ||
	    !getaddrinfo("no number", NULL, &numeric, &found))
		abort();
}

/* Three threads want one CPU for a while. */
static void crowd(void)
{
	on_first_cpu();
	for (int i = 0; i < 2; i++) {
		if (fork())
			continue;
		prctl(PR_SET_NAME, "neighbour");
		spin(900);
		exit(0);
	}
	spin(700);
	while (wait(NULL) > 0)
		continue;
}

static KEPT void naps(void)
{
	for (int i = 0; i < 10; i++)
		usleep(i < 8 ? 1000 : 60000);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static KEPT void *wait_for_lock(void *unused)
{
	prctl(PR_SET_NAME, "waiter");
	pthread_mutex_lock(&mutex);
	pthread_mutex_unlock(&mutex);
	return unused;
}

static KEPT void hold_lock(void)
{
	for (int i = 0; i < 3; i++) {
		pthread_t thread;

		pthread_mutex_lock(&mutex);
		pthread_create(&thread, NULL, wait_for_lock, NULL);
		usleep(150000);
		pthread_mutex_unlock(&mutex);
		usleep(50000);
		pthread_join(thread, NULL);
	}
	printf("lock %p\n", (void *)&mutex);
}

static KEPT void touch_pages(void)
{
	volatile char *memory = mmap(NULL, size() * PAGE, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(madvise((void *)memory, size() * PAGE, MADV_NOHUGEPAGE));
	for (long i = 0; i < size(); i++)
		memory[i * PAGE] = 1;
}

/* It leaves 200 pipes' ends in flight to the end of the tool, in a child. */
static void pipes(void)
{
	int ends[2];

	for (int i = 0; i < 300; i++) {
		must(pipe(ends));
		if (i >= 100)
			must(close(ends[0]) | close(ends[1]));
	}
	if (!fork())
		sleep(5);
}

static KEPT void leak(void)
{
	void *volatile kept;
	char *mapped = mmap(NULL, 10 * PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(munmap(mapped, PAGE) | munmap(mapped + 8 * PAGE, 2 * PAGE));
	must(munmap(mmap(NULL, 20 * PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
		    20 * PAGE));
	kept = mremap(mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), PAGE,
		      3 * PAGE, MREMAP_MAYMOVE);
	kept = malloc(1000000);
	kept = reallocarray(NULL, 7, 143);
	kept = memalign(64, 1002);
	kept = valloc(1003);
	must(-posix_memalign((void **)&kept, 64, 1004));
	kept = pvalloc(5000);
	kept = malloc(2000000);
	free(kept);
}

static void *sleeper(void *ends)
{
	return (void *)read(*(int *)ends, block, 1);
}

static void many_threads(void)
{
	pthread_t *threads = calloc(size(), sizeof(*threads));
	pthread_attr_t small;
	int ends[2];

	must(pipe(ends) | pthread_attr_init(&small) | pthread_attr_setstacksize(&small, 16 * PAGE));
	for (long i = 0; i < size(); i++)
		must(-pthread_create(&threads[i], &small, sleeper, ends));
	close(ends[1]);
	for (long i = 0; i < size(); i++)
		pthread_join(threads[i], NULL);
	free(threads);
}

static void calls(void)
{
	for (long i = 0; i < size(); i++)
		syscall(SYS_getppid);
}

/* Each line of the test that reads these names the kernel's source for its failure. */
static void failures(void)
{
	struct sockaddr_in address = address_of(1, PORT),
			   foreign = { .sin_family = AF_INET,
				       .sin_addr.s_addr = htonl(0xc0000201) };
	int ends[2], twin = socket(AF_INET, SOCK_STREAM, 0);

	listener();
	must(pipe2(ends, O_NONBLOCK));
	mkdir("/dev/shm/full", 0700);
	mkdir("/dev/shm/full/inner", 0700);
	prctl(PR_SET_NAME, "failing");
	mkdir("/dev/shm/full", 0700);
	rmdir("/dev/shm/full");
	must(-(read(ends[0], block, 1) >= 0));
	lseek(ends[0], 0, SEEK_SET);
	must(-!bind(twin, (void *)&address, sizeof(address)));
	must(-!bind(twin, (void *)&foreign, sizeof(foreign)));
	must(-!connect(twin, (void *)&foreign, sizeof(foreign)));
	socket(AF_INET, SOCK_STREAM, IPPROTO_UDP);
	mount("none", "/dev/shm/full", "tmpfs", 0, "size=lots");
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ .rlim_cur = 3, .rlim_max = 3 });
	must(-(dup(0) >= 0));
	must(setuid(1234));
	must(-!chdir("/dev/shm/full"));
	kill(1, SIGUSR1);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} chores[] = {
		{ "processes", processes },
		{ "files", files },
		{ "many_files", many_files },
		{ "cache", cache },
		{ "disk", disk },
		{ "network", network },
		{ "many_connections", many_connections },
		{ "losses", losses },
		{ "names", names },
		{ "crowd", crowd },
		{ "naps", naps },
		{ "lock", hold_lock },
		{ "touch", touch_pages },
		{ "pipes", pipes },
		{ "leak", leak },
		{ "many_threads", many_threads },
		{ "calls", calls },
		{ "failures", failures },
	};

	argument = argv[argc - 1];
	dup2(STDERR_FILENO, STDOUT_FILENO);
	for (size_t i = 0; argc > 1 && i < sizeof(chores) / sizeof(*chores); i++) {
		if (strcmp(argv[1], chores[i].name) != 0)
			continue;
		chores[i].run();
		return 0;
	}
	return 2;
}
