// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/load/refusal.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/file.h"
#include "common/keys/signature.h"
#include "common/module_file.h"

#define ENROL "enrol its certificate (stap-sign export, mokutil --import, and a reboot)"
#define LOG_LINES_SHOWN 8

int kernel_log_open(void)
{
	int log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (log >= 0)
		lseek(log, 0, SEEK_END);
	return log;
}

static const char *kernel_log_read(struct arena *arena, int log)
{
	char record[8192];
	ssize_t got;
	STRBUF(lines);

	for (int i = 0; i < LOG_LINES_SHOWN && (got = read(log, record, sizeof(record) - 1)) > 0;
	     i++) {
		const char *text;

		record[got] = '\0';
		text = strchr(record, ';');
		if (text)
			strbuf_printf(&lines, "\n  kernel: %.*s", (int)strcspn(text + 1, "\n"),
				      text + 1);
	}
	return strbuf_finish(&lines, arena);
}

static bool may_load_modules(struct arena *arena)
{
	const char *line = strstr(file_read_text(arena, "/proc/self/status") ?: "", "CapEff:");

	return line && strtoull(line + strlen("CapEff:"), NULL, 16) >> CAP_SYS_MODULE & 1;
}

static bool explain_signature(struct arena *arena, const struct strbuf *image, const char *path,
			      bool key_is_unknown)
{
	const char *signer = signature_claim(arena, image);

	if (!signer)
		return complain(
			"this kernel loads only signed modules, as under Secure Boot, and %s is not signed; sign it with stap-sign sign or stap --sign-module, and " ENROL,
			path);
	if (key_is_unknown)
		return complain("this kernel does not trust the key that signed %s, %s; " ENROL,
				path, signer);
	return complain(
		"the kernel rejected the signature of %s: the module was changed after it was signed by %s; sign it again, or get an intact copy",
		path, signer);
}

bool explain_refusal(struct arena *arena, const struct strbuf *image, const char *path, int error,
		     int log)
{
	const char *logged = kernel_log_read(arena, log);
	const char *lockdown = file_read_text(arena, "/sys/kernel/security/lockdown") ?: "[none]";

	if (error == EEXIST)
		return complain("%s is already loaded, and a signed module cannot be renamed",
				module_file_name(image));
	if (error == EPERM && geteuid())
		return complain("loading a module needs root" REHEARSE);
	if (error == EPERM && may_load_modules(arena) &&
	    (strstr(logged, "Lockdown") || !strstr(lockdown, "[none]")))
		return explain_signature(arena, image, path, true);
	if (error == EPERM)
		return complain(
			"this host does not let us load modules: it is a container, or a security policy forbids it" REHEARSE
			"%s",
			logged);
	/* With module.sig_enforce, only the log tells an unknown key from a bad signature. */
	if (error == EKEYREJECTED || error == ENOKEY)
		return explain_signature(arena, image, path,
					 error == ENOKEY || strstr(logged, "unavailable key"));
	if (error == EBADMSG && module_file_is_signed(image))
		return complain("the signature of %s is damaged; sign it again%s", path, logged);
	return complain("the kernel refused %s: %s%s", path, strerror(error), logged);
}
