// SPDX-License-Identifier: GPL-2.0-or-later
/* stap-sign: keys, and the signatures of modules. */
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/bundle.h"
#include "common/draft.h"
#include "common/file.h"
#include "common/flags.h"
#include "common/keys/admin.h"
#include "common/keys/signature.h"
#include "common/module_file.h"

struct request {
	struct arena *arena;
	const char *database, *name, *password_file, *output;
	struct strings files;
	bool show_help, show_version;
};

#define FIELD(name) offsetof(struct request, name)

static const struct flag flags[] = {
	{ 0, "db", "FOLDER", FLAG_TEXT, FIELD(database),
	  "the NSS database (~/.local/share/tapwright/keys)" },
	{ 0, "name", "TEXT", FLAG_TEXT, FIELD(name), "keygen: the certificate's common name" },
	{ 0, "password-file", "FILE", FLAG_TEXT, FIELD(password_file),
	  "import: its first line is the password" },
	{ 'o', "output", "FILE", FLAG_TEXT, FIELD(output), "export: write to this file" },
	{ 'V', "version", NULL, FLAG_SWITCH, FIELD(show_version), "show the version" },
	{ 'h', "help", NULL, FLAG_SWITCH, FIELD(show_help), "show this help" },
	{},
};

static bool read_input(const char *path, struct strbuf *contents)
{
	return file_read(path, contents) || complain("cannot read %s: %s", path, strerror(errno));
}

static bool open_for_new_key(const struct request *request)
{
	CERTCertificate *signer CLEANUP(certificate_release) = NULL;

	if (!key_database_open(request->arena, request->database, KEYS_CREATE))
		return false;
	signer = key_database_signer();
	return !signer || complain("%s already has a key, for %s; give another folder with --db",
				   request->database, signer->subjectName);
}

static bool generate(const struct request *request, const char *path UNUSED)
{
	return open_for_new_key(request) && key_generate(request->name);
}

static bool import(const struct request *request, const char *path)
{
	STRBUF(password);
	STRBUF(file);

	if (!read_input(path, &file) ||
	    (request->password_file && !read_input(request->password_file, &password)))
		return false;
	return open_for_new_key(request) &&
	       key_import_pkcs12(request->arena, &file,
				 arena_strndup(request->arena, strbuf_text(&password),
					       strcspn(strbuf_text(&password), "\r\n")));
}

static bool export(const struct request *request, const char *path)
{
	CERTCertificate *signer CLEANUP(certificate_release) = NULL;

	path = path ?: request->output;
	if (!path && isatty(STDOUT_FILENO))
		return complain("a certificate is binary; name a file for it");
	if (!key_database_open(request->arena, request->database, KEYS_READ))
		return false;
	signer = key_database_need_signer(request->database);
	if (!signer)
		return false;
	return (path ? file_write(path, signer->derCert.data, signer->derCert.len) :
		       fd_write_all(STDOUT_FILENO, signer->derCert.data, signer->derCert.len)) ||
	       complain("cannot write %s: %s", path ?: "the output", strerror(errno));
}

static bool trust(const struct request *request, const char *path)
{
	STRBUF(file);

	return read_input(path, &file) &&
	       key_database_open(request->arena, request->database, KEYS_CREATE) &&
	       certificate_add(request->arena, &file);
}

static bool distrust(const struct request *request, const char *path)
{
	STRBUF(file);

	return read_input(path, &file) &&
	       key_database_open(request->arena, request->database, KEYS_CREATE) &&
	       certificate_remove(&file);
}

static bool sign_bundle(const struct request *request, const char *path)
{
	struct bundle bundle CLEANUP(bundle_deinit) = {};

	if (!bundle_read(&bundle, request->arena, path))
		return false;
	vec_for_each(entry, &bundle)
		if (!signature_add(request->arena, &entry->image, request->database))
			return false;
	return bundle_store(&bundle, NULL, path);
}

static bool sign(const struct request *request, const char *path)
{
	STRBUF(image);

	if (!read_input(path, &image))
		return false;
	if (is_bundle(&image))
		return sign_bundle(request, path);
	if (!module_file_name(&image))
		return complain("%s is not a kernel module or a bundle", path);
	return signature_add(request->arena, &image, request->database) &&
	       (file_replace(path, image.data, image.length) ||
		complain("cannot write %s: %s", path, strerror(errno)));
}

static bool verify_image(const struct request *request, const struct strbuf *image,
			 const char *name)
{
	const char *signer;

	return signature_verify(request->arena, image, name, request->database, &signer) &&
	       printf("%s: signed by %s\n", name, signer) > 0;
}

static bool verify(const struct request *request, const char *path)
{
	struct bundle bundle CLEANUP(bundle_deinit) = {};
	bool good = true;
	STRBUF(image);

	if (!read_input(path, &image))
		return false;
	if (!is_bundle(&image))
		return verify_image(request, &image, path);
	if (!bundle_read(&bundle, request->arena, path))
		return false;
	vec_for_each(entry, &bundle)
		good &= verify_image(request, &entry->image,
				     arena_printf(request->arena, "%s (%s)", path, entry->release));
	return good;
}

static const struct action {
	const char *name, *operands, *help;
	unsigned least, most;
	bool (*run)(const struct request *request, const char *path);
} actions[] = {
	{ "keygen", "", "make a signing key", 0, 0, generate },
	{ "import", "FILE.p12", "take the key from a PKCS#12 file", 1, 1, import },
	{ "export", "[FILE.der]", "write the certificate that mokutil enrols", 0, 1, export },
	{ "sign", "FILE...", "sign modules or bundles", 1, -1U, sign },
	{ "verify", "FILE...", "check their signatures", 1, -1U, verify },
	{ "trust", "CERTIFICATE...", "add certificates, with no key", 1, -1U, trust },
	{ "distrust", "CERTIFICATE...", "remove them", 1, -1U, distrust },
};

static void print_help(void)
{
	puts("Usage: stap-sign ACTION [OPTION...] [FILE...]\n");
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++)
		printf("  %-8s %-17s%s\n", actions[i].name, actions[i].operands, actions[i].help);
	putchar('\n');
	flags_print_help(stdout, flags);
}

static bool act(const struct request *request, const struct action *action)
{
	unsigned count = request->files.count - 1;
	bool done = true;

	if (count < action->least || count > action->most)
		return complain("usage: stap-sign %s [--db FOLDER] %s", action->name,
				action->operands);
	for (unsigned i = 1; i <= MAX(count, 1); i++) {
		done &= action->run(request, request->files.items[i]);
		key_database_close();
	}
	return done;
}

int main(int argc, char **argv)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	struct request request = { &arena, key_database_default(&arena),
				   "Tapwright module signing" };

	if (!flags_parse(&arena, flags, &request, argc, argv, &request.files))
		return 1;
	if (request.show_help)
		print_help();
	else if (request.show_version)
		printf("Tapwright stap-sign %s\n", PACKAGE_VERSION);
	if (request.show_help || request.show_version)
		return 0;
	for (size_t i = 0; request.files.count && i < ARRAY_SIZE(actions); i++)
		if (streq(request.files.items[0], actions[i].name))
			return !act(&request, &actions[i]);
	return !complain("give an action; --help lists them");
}
