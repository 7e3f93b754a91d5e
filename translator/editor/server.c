// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Keeps only the open files' texts. Each question is answered by a child process, from the cache, so
 * that no script can end the server, or make it grow.
 */
#include "editor/server.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/file.h"
#include "editor/answers.h"

#define ANSWER_SECONDS_MAX 30

enum failure {
	NOT_JSON = -32700,
	NOT_A_REQUEST = -32600,
	UNKNOWN_METHOD = -32601,
	BAD_PARAMETERS = -32602,
	REQUEST_FAILED = -32803,
};

struct server {
	struct options *options;
	int output;
	struct json_object *
		documents; /* by URI, each with its text, its version, and whether it is "checked" */
	bool is_shut_down;
};

static const struct method {
	const char *name, *capability, *settings;
	struct json_object *(*answer)(struct question *question);
} methods[] = {
	{ .name = "textDocument/completion",
	  .capability = "completionProvider",
	  .settings = "{\"triggerCharacters\": [\".\", \"$\", \"@\", \">\", \"\\\"\", \"/\"]}",
	  .answer = answer_completion },
	{ .name = "textDocument/signatureHelp",
	  .capability = "signatureHelpProvider",
	  .settings = "{\"triggerCharacters\": [\"(\", \",\"]}",
	  .answer = answer_signature },
	{ .name = "textDocument/hover", .capability = "hoverProvider", .answer = answer_hover },
	{ .name = "textDocument/definition",
	  .capability = "definitionProvider",
	  .answer = answer_definition },
	{ .name = "textDocument/references",
	  .capability = "referencesProvider",
	  .answer = answer_references },
	{ .name = "textDocument/rename", .capability = "renameProvider", .answer = answer_rename },
	{ .name = "textDocument/formatting",
	  .capability = "documentFormattingProvider",
	  .answer = answer_formatting },
};

static const char *text_at(struct json_object *root, const char *pointer)
{
	return json_object_get_string(json_at(root, pointer, json_type_string));
}

static struct json_object *failure(enum failure code, const char *message)
{
	return JSON("error",
		    JSON("code", json_object_new_int(code), "message", json_text(message)));
}

static void send(struct server *server, struct json_object *message)
{
	json_object_object_add(message, "jsonrpc", json_text("2.0"));
	message_write(server->output, message);
	json_object_put(message);
}

static struct json_object *work_out(struct options *options,
				    struct json_object *(*answer)(struct question *),
				    struct question *question, const char *text)
{
	struct compilation compilation;
	struct json_object *result;

	if (!compilation_open(&compilation, options))
		return failure(
			REQUEST_FAILED,
			"the kernel that -r names cannot be used; the server's standard error says why");
	question->offset = offset_of_position(
		text, json_at(question->parameters, "/position", json_type_object));
	study_start(&question->study, &compilation,
		    source_of_text(options->arena, path_of_uri(options->arena, question->uri), text,
				   SOURCE_USER));
	result = answer(question);
	return question->refusal ? failure(REQUEST_FAILED, question->refusal) :
				   JSON("result", result);
}

/* Gives an object with a "result" or an "error". */
static struct json_object *ask(struct server *server,
			       struct json_object *(*answer)(struct question *), const char *uri,
			       struct json_object *parameters)
{
	const char *text =
		uri ? text_at(json_object_object_get(server->documents, uri), "/text") : NULL;
	int sink CLEANUP(close_fd) = memfd_create("answer", MFD_CLOEXEC), status = 1;
	pid_t child = text && sink >= 0 ? fork() : -1;

	if (!text)
		return failure(BAD_PARAMETERS, "that file is not open");
	if (!child) {
		alarm(ANSWER_SECONDS_MAX);
		_exit(!!json_object_to_fd(
			sink,
			work_out(server->options, answer,
				 &(struct question){ .parameters = parameters, .uri = uri }, text),
			0));
	}
	if (child > 0)
		TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
	return (status || lseek(sink, 0, SEEK_SET) ? NULL : json_object_from_fd(sink)) ?:
		       failure(REQUEST_FAILED, WTERMSIG(status) == SIGALRM ?
						       "the analysis took more than " STRINGIFY(
							       ANSWER_SECONDS_MAX) " seconds" :
						       "the analysis failed");
}

static void publish(struct server *server, const char *uri, struct json_object *version,
		    struct json_object *diagnostics)
{
	struct json_object *parameters = JSON("uri", json_text(uri), "diagnostics", diagnostics);

	if (version)
		json_object_object_add(parameters, "version", json_object_get(version));
	send(server,
	     JSON("method", json_text("textDocument/publishDiagnostics"), "params", parameters));
}

static void check_documents(struct server *server)
{
	json_object_object_foreach(server->documents, uri, document)
	{
		struct json_object *reply CLEANUP(json_release) = NULL, *list;

		if (json_object_object_get(document, "checked"))
			continue;
		json_object_object_add(document, "checked", json_object_new_boolean(true));
		reply = ask(server, answer_diagnostics, uri, NULL);
		list = json_object_get(json_at(reply, "/result", json_type_array));
		if (!list) {
			list = json_object_new_array();
			json_object_array_add(list,
					      JSON("range", range_of_offsets("", 0, 0), "message",
						   json_text(text_at(reply, "/error/message"))));
		}
		publish(server, uri, json_object_object_get(document, "version"), list);
	}
}

static void apply_change(struct strbuf *text, struct json_object *change)
{
	struct json_object *range = json_at(change, "/range", json_type_object),
			   *added = json_at(change, "/text", json_type_string);
	const char *old = strbuf_text(text);
	size_t start =
		range ? offset_of_position(old, json_at(range, "/start", json_type_object)) : 0;
	size_t end = range ? offset_of_position(old, json_at(range, "/end", json_type_object)) :
			     text->length;
	struct strbuf changed = {};

	if (!added)
		return;
	strbuf_add(&changed, old, start);
	strbuf_add(&changed, json_object_get_string(added), json_object_get_string_len(added));
	strbuf_puts(&changed, old + MAX(start, end));
	/* A NUL would end the text; this byte is as wide, and as wrong. */
	for (char *nul = changed.data; (nul = memchr(nul, 0, changed.data + changed.length - nul));)
		*nul = '\1';
	strbuf_deinit(text);
	*text = changed;
}

static void take_notice(struct server *server, const char *method, struct json_object *parameters)
{
	struct json_object *document = json_at(parameters, "/textDocument", json_type_object);
	struct json_object *changes = json_at(parameters, "/contentChanges", json_type_array);
	const char *uri = text_at(document, "/uri");
	STRBUF(text);

	if (!uri)
		return;
	strbuf_puts(&text, text_at(json_object_object_get(server->documents, uri), "/text") ?: "");
	if (streq(method, "textDocument/didClose")) {
		json_object_object_del(server->documents, uri);
		return publish(server, uri, NULL, json_object_new_array());
	}
	if (streq(method, "textDocument/didOpen"))
		apply_change(&text, document);
	else if (streq(method, "textDocument/didChange") && changes)
		for (size_t i = 0; i < json_object_array_length(changes); i++)
			apply_change(&text, json_object_array_get_idx(changes, i));
	else
		return;
	json_object_object_add(server->documents, uri,
			       JSON("text", json_text(strbuf_text(&text)), "version",
				    json_object_get(json_at(document, "/version", json_type_int))));
}

static struct json_object *describe_server(void)
{
	struct json_object *capabilities = JSON(
		"textDocumentSync", json_tokener_parse("{\"openClose\": true, \"change\": 2}"));

	for (const struct method *method = methods; method < methods + ARRAY_SIZE(methods);
	     method++)
		json_object_object_add(capabilities, method->capability,
				       json_tokener_parse(method->settings ?: "true"));
	return JSON("capabilities", capabilities, "serverInfo",
		    JSON("name", json_text("Tapwright"), "version", json_text(PACKAGE_VERSION)));
}

static struct json_object *reply_to(struct server *server, const char *name,
				    struct json_object *parameters)
{
	if (!name || server->is_shut_down)
		return failure(NOT_A_REQUEST,
			       name ? "the server is shut down" : "a request needs a method");
	if (streq(name, "initialize"))
		return JSON("result", describe_server());
	if (streq(name, "shutdown")) {
		server->is_shut_down = true;
		return JSON("result", NULL);
	}
	for (const struct method *method = methods; method < methods + ARRAY_SIZE(methods);
	     method++)
		if (streq(name, method->name))
			return ask(server, method->answer, text_at(parameters, "/textDocument/uri"),
				   parameters);
	return failure(UNKNOWN_METHOD, "there is no such method");
}

/* Returns false if it says to exit. */
static bool take_message(struct server *server, struct json_object *message)
{
	struct json_object *parameters = json_at(message, "/params", json_type_object), *id = NULL,
			   *reply;
	const char *method = text_at(message, "/method");
	bool has_id = json_object_object_get_ex(message, "id", &id);

	if (method && !has_id) {
		take_notice(server, method, parameters);
		return !streq(method, "exit");
	}
	if (method && streq(method, "shutdown"))
		check_documents(server);
	reply = message ? reply_to(server, method, parameters) :
			  failure(NOT_JSON, "the message is not JSON, or is over 64 MiB");
	json_object_object_add(reply, "id", json_object_get(id));
	send(server, reply);
	return true;
}

int serve(struct options *options)
{
	struct server server = { .options = options,
				 .output = dup(STDOUT_FILENO),
				 .documents = json_object_new_object() };
	struct json_object *message;

	/* Nothing else that is printed may reach the editor, and nothing is fetched while it waits. */
	dup2(STDERR_FILENO, STDOUT_FILENO);
	unsetenv("DEBUGINFOD_URLS");
	setvbuf(stdin, NULL, _IONBF, 0);
	for (bool goes_on = true; goes_on && message_read(stdin, &message);
	     json_object_put(message)) {
		goes_on = take_message(&server, message);
		/* While more is waiting, the text may be about to change again. */
		if (goes_on &&
		    poll(&(struct pollfd){ .fd = STDIN_FILENO, .events = POLLIN }, 1, 0) <= 0)
			check_documents(&server);
	}
	check_documents(&server);
	json_object_put(server.documents);
	return !server.is_shut_down;
}
