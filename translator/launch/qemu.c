// SPDX-License-Identifier: GPL-2.0-or-later
#include "launch/qemu.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <linux/kvm.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/file.h"
#include "launch/initramfs.h"

static const char *const port_names[PORT_COUNT] = { "control", "output", "errors", "input" };

static const char *option_value(struct arena *arena, const char *text)
{
	return replace_all(arena, text, ",", ",,");
}

/* What older C libraries lack for mount_setattr(). */
#ifndef SYS_mount_setattr
#define SYS_mount_setattr 442
#endif
#ifndef AT_RECURSIVE
#define AT_RECURSIVE 0x8000
#endif

struct mount_change {
	uint64_t set, clear, propagation, user_namespace;
};

static long change_mount(const char *path, unsigned flags, struct mount_change change)
{
	return syscall(SYS_mount_setattr, AT_FDCWD, path, flags, &change, sizeof(change));
}

/* Where we may, the file server itself cannot write, whatever the guest asks of it. */
static void make_read_only(void *data UNUSED)
{
	if (unshare(CLONE_NEWNS) ||
	    change_mount("/", AT_RECURSIVE,
			 (struct mount_change){ .set = MS_RDONLY, .propagation = MS_PRIVATE }))
		return;
	/* It keeps a lock file there. */
	mount("tmpfs", "/run", "tmpfs", 0, NULL);
	change_mount("/proc", 0, (struct mount_change){ .clear = MS_RDONLY });
}

/* A listening socket for the server, and a connection to it for QEMU. */
static bool connect_sockets(const char *path, int *listener, int *client)
{
	struct {
		sa_family_t family;
		char path[108];
	} address = { AF_UNIX };

	strncpy(address.path, path, sizeof(address.path) - 1);
	*listener = socket(AF_UNIX, SOCK_STREAM, 0);
	*client = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (*listener < 0 || *client < 0 ||
	    bind(*listener, (struct sockaddr *)&address, sizeof(address)) || listen(*listener, 1) ||
	    connect(*client, (struct sockaddr *)&address, sizeof(address)))
		return complain("cannot make the socket %s: %s", path, strerror(errno));
	return true;
}

struct descriptors VEC_OF(int);

struct launch {
	const struct guest *guest;
	struct machine *machine;
	struct strings argv;
	struct descriptors inherited;
};

static bool serve_files(struct launch *launch, struct child *server, const char *tag,
			const char *directory)
{
	struct arena *arena = launch->guest->arena;
	const char *newer =
		find_program(arena, "/usr/libexec/virtiofsd") ?: find_program(arena, "virtiofsd");
	const char *older = find_program(arena, "/usr/lib/qemu/virtiofsd");
	int listener CLEANUP(close_fd) = -1, client = -1;
	bool is_root = streq(directory, "/");
	struct strings argv = {};

	if (!newer && !older)
		return complain(
			"a guest needs virtiofsd (on Debian, in qemu-system-common or virtiofsd)");
	if (!newer && geteuid())
		return complain("this host's virtiofsd runs only as root, so a guest does too");
	if (!connect_sockets(arena_printf(arena, "%s/%s.sock", launch->guest->directory, tag),
			     &listener, &client))
		return false;
	strings_add(arena, &argv, newer ?: older, arena_printf(arena, "--fd=%d", listener));
	if (newer)
		strings_add(arena, &argv, "--shared-dir", directory,
			    is_root ? "--cache=always" : "--cache=never", "--sandbox=none");
	else
		strings_add(
			arena, &argv, "-o",
			arena_printf(arena, "source=%s", replace_all(arena, directory, ",", "\\,")),
			"-o",
			is_root ? "cache=always,sandbox=chroot" : "cache=none,sandbox=chroot");
	*server = (struct child){ argv.items, .log = launch->machine->log, .own_group = true,
				  .prepare = is_root ? make_read_only : NULL };
	vec_push(arena, &launch->inherited, client);
	strings_add(arena, &launch->argv, "-chardev",
		    arena_printf(arena, "socket,id=%s,fd=%d", tag, client), "-device",
		    arena_printf(arena, "vhost-user-fs-pci,chardev=%s,tag=%s", tag, tag));
	return child_start(server);
}

static bool add_ports(struct launch *launch)
{
	struct arena *arena = launch->guest->arena;

	strings_add(arena, &launch->argv, "-device", "virtio-serial-pci,max_ports=8");
	for (int port = 0; port < PORT_COUNT; port++) {
		int ends[2];

		if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
			return complain("cannot make a socket: %s", strerror(errno));
		launch->machine->ports[port] = ends[0];
		vec_push(arena, &launch->inherited, ends[1]);
		strings_add(arena, &launch->argv, "-chardev",
			    arena_printf(arena, "socket,id=%s,fd=%d", port_names[port], ends[1]),
			    "-device",
			    arena_printf(arena, "virtserialport,chardev=%s,name=%s",
					 port_names[port], port_names[port]));
	}
	return true;
}

/* The device can be there and yet refuse, as when another hypervisor has the CPU. */
static bool kvm_makes_machines(void)
{
	int kvm CLEANUP(close_fd) = open("/dev/kvm", O_RDWR | O_CLOEXEC);
	int machine CLEANUP(close_fd) = kvm < 0 ? -1 : ioctl(kvm, KVM_CREATE_VM, 0);

	return machine >= 0;
}

static bool has_kvm(struct arena *arena, const struct emulation *emulation)
{
	const char *processor = file_read_text(arena, "/proc/cpuinfo") ?: "";

	for (size_t i = 0; i < ARRAY_SIZE(emulation->kvm_flags); i++)
		if (strstr(processor, emulation->kvm_flags[i] ?: ""))
			return kvm_makes_machines();
	return false;
}

static bool is_before_qemu_7(struct arena *arena, const char *program)
{
	int output CLEANUP(close_fd) = memfd_create("version", MFD_CLOEXEC);
	const char *path = arena_printf(arena, "/proc/self/fd/%d", output);

	return !child_run(&(struct child){ .argv = (const char *[]){ program, "--version", NULL },
					   .log = path }) &&
	       !fnmatch("QEMU emulator version [1-6].*", file_read_text(arena, path) ?: "", 0);
}

/* Returns what the kernel must be told about it. */
static const char *describe_processor(struct launch *launch)
{
	const struct guest *guest = launch->guest;
	const struct arch *arch = guest->kernel->arch;
	struct arena *arena = guest->arena;
	bool kvm = !guest->count_instructions && arch == arch_of_host() &&
		   has_kvm(arena, &arch->emulation);
	const char *cpu =
		guest->count_instructions ? arch->emulation.cpu : arch->emulation.quick_cpu;
	const char *program = arena_printf(arena, "qemu-system-%s", arch->machine);
	/* Emulated CPUs that run at once crash when one patches code that another is running. */
	const char *emulation = guest->parallel ? "tcg,thread=multi" : "tcg,thread=single";

	if (arch->emulation.exception.option &&
	    kernel_has_option(guest->kernel, arch->emulation.exception.option))
		cpu = arch->emulation.exception.cpu;
	if (!kvm && arch->emulation.faulty_before_qemu_7 && is_before_qemu_7(arena, program))
		cpu = arena_printf(arena, "%s%s", cpu, arch->emulation.faulty_before_qemu_7);
	strings_add(arena, &launch->argv, program, "-M", arch->emulation.board, "-cpu",
		    kvm ? "max" : cpu, "-accel", kvm ? "kvm" : emulation);
	/* The emulated PMU has an instruction counter only with -icount, and all CPUs would share it. */
	if (guest->count_instructions)
		strings_add(arena, &launch->argv, "-icount", "shift=0,sleep=off");
	else if (arch->emulation.counts_instructions && !kvm && guest->cpus == 1 &&
		 !guest->parallel)
		strings_add(arena, &launch->argv, "-icount", "shift=0");
	else if (arch->emulation.clock_arguments && !kvm)
		return arch->emulation.clock_arguments(arena);
	return "";
}

static void describe_machine(struct launch *launch, const char *initramfs)
{
	const struct guest *guest = launch->guest;
	struct arena *arena = guest->arena;
	const char *console = guest->kernel->arch->emulation.kernel_arguments;
	const char *clock = describe_processor(launch);

	strings_add(arena, &launch->argv, "-nodefaults", "-display", "none", "-no-reboot", "-nic",
		    "none", "-smp", arena_printf(arena, "%d", guest->cpus), "-m",
		    arena_printf(arena, "%dM", guest->memory_mb), "-object",
		    arena_printf(arena, "memory-backend-memfd,id=memory,size=%dM,share=on",
				 guest->memory_mb),
		    "-numa", "node,memdev=memory", "-chardev",
		    arena_printf(arena, "file,id=console,path=%s",
				 option_value(arena, launch->machine->console)),
		    "-serial", "chardev:console", "-kernel", guest->kernel->image_path, "-initrd",
		    initramfs, "-append",
		    arena_printf(arena,
				 "%s %s loglevel=5 panic=-1 mitigations=off cryptomgr.notests %s",
				 console, clock, guest->kernel_arguments ?: ""));
	vec_extend(arena, &launch->argv, &guest->qemu_arguments);
}

static void inherit(void *data)
{
	vec_for_each(fd, (struct descriptors *)data)
		fcntl(fd, F_SETFD, 0);
}

bool machine_start(struct machine *machine, const struct guest *guest)
{
	const char *initramfs = path_join(guest->arena, guest->directory, "initramfs");
	const struct kernel *kernel = guest->kernel;
	struct launch launch = { guest, machine };
	bool started;

	*machine =
		(struct machine){ .ports = { -1, -1, -1, -1 },
				  .console = path_join(guest->arena, guest->directory, "console"),
				  .log = path_join(guest->arena, guest->directory, "qemu.log") };
	if (!kernel->build_directory)
		return complain("%s", kernel_missing_headers(kernel));
	if (!kernel->image_path || access(kernel->image_path, R_OK))
		return complain(
			"a guest needs a readable image of kernel %s, such as /boot/vmlinuz-%s",
			kernel->release, kernel->release);
	describe_machine(&launch, initramfs);
	started = initramfs_write(guest, initramfs) &&
		  serve_files(&launch, &machine->root_server, "root", "/") &&
		  (!guest->share ||
		   serve_files(&launch, &machine->share_server, "share", guest->share)) &&
		  add_ports(&launch);
	machine->qemu = (struct child){ launch.argv.items, .log = machine->log, .own_group = true,
					.prepare = inherit, .data = &launch.inherited };
	started = started && child_start(&machine->qemu);
	machine->qemu.data = NULL;
	vec_for_each(fd, &launch.inherited)
		close(fd);
	return started;
}

void machine_stop(struct machine *machine)
{
	child_kill(&machine->qemu);
	child_kill(&machine->root_server);
	child_kill(&machine->share_server);
	for (int port = 0; port < PORT_COUNT; port++)
		close_fd(&machine->ports[port]);
}
