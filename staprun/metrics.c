// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/metrics.h"

#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <stdlib.h>

#include "common/file.h"
#include "common/late_library.h"

#define PROCFS_NAME "__prometheus"
#define CONNECTIONS_MAX 32
#define IDLE_SECONDS 30
#define PORT_MAX 65535

static void *httpd; /* the library, once it is loaded */

/* The size at which the runtime cuts the text; 0 if it is not known, and -1 with no such probe. */
static long cut_size(const struct module *module)
{
	struct strings probes = metadata_get_all(module->arena, &module->metadata, "probe");
	long largest = -1;

	vec_for_each(probe, &probes) {
		const char *size = strstr(probe, ".maxsize(");

		if (starts_with(probe, "procfs(\"" PROCFS_NAME "\")") && strstr(probe, ".read"))
			largest = MAX(largest,
				      size ? strtol(strchr(size, '(') + 1, NULL, 10) - 1 : 0);
	}
	return largest;
}

static int listen_on(const struct addrinfo *place)
{
	int listener = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
	    error;

	if (listener < 0 ||
	    (!setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) &&
	     !bind(listener, place->ai_addr, place->ai_addrlen) &&
	     !listen(listener, CONNECTIONS_MAX)))
		return listener;
	error = errno;
	close_fd(&listener);
	errno = error;
	return -1;
}

bool metrics_listen(struct metrics *metrics, const struct module *module, const char *address)
{
	const char *colon = strrchr(address ?: "", ':'), *host = "127.0.0.1";
	const char *port = colon ? colon + 1 : address;
	struct addrinfo *places;
	int error;

	*metrics = (struct metrics){ -1 };
	if (!address)
		return true;
	if (port[strspn(port, "0123456789")] || strtol(port, NULL, 10) < 1 ||
	    strtol(port, NULL, 10) > PORT_MAX)
		return complain(
			"--metrics takes [ADDRESS:]PORT, with a port from 1 to %d, not '%s'",
			PORT_MAX, address);
	httpd = late_library_load("libmicrohttpd.so.12");
	if (!httpd)
		return false;
	if (colon > address) {
		int brackets = address[0] == '[' && colon[-1] == ']';

		host = arena_strndup(module->arena, address + brackets,
				     colon - address - 2 * brackets);
	}
	metrics->cut_size = cut_size(module);
	if (metrics->cut_size < 0)
		return complain(
			"%s has no metrics to serve: give the script a prometheus probe, or build it with stap --export-globals",
			module->path);
	error = getaddrinfo(host, port, &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &places);
	if (error)
		return complain("cannot listen on %s: %s", address, gai_strerror(error));
	for (struct addrinfo *place = places; place && metrics->listener < 0;
	     place = place->ai_next)
		metrics->listener = listen_on(place);
	error = errno;
	freeaddrinfo(places);
	return metrics->listener >= 0 ||
	       complain("cannot listen on %s: %s", address, strerror(error));
}

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *text,
			       size_t size)
{
	struct MHD_Response *response = LATE_CALL(httpd, MHD_create_response_from_buffer, size,
						  (void *)text, MHD_RESPMEM_MUST_COPY);
	enum MHD_Result result;

	if (!response)
		return MHD_NO;
	LATE_CALL(httpd, MHD_add_response_header, response, MHD_HTTP_HEADER_CONTENT_TYPE,
		  "text/plain; version=0.0.4; charset=utf-8");
	result = LATE_CALL(httpd, MHD_queue_response, connection, status, response);
	LATE_CALL(httpd, MHD_destroy_response, response);
	return result;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *why)
{
	return respond(connection, status, why, strlen(why));
}

static enum MHD_Result answer(void *data, struct MHD_Connection *connection, const char *url,
			      const char *method, const char *version UNUSED,
			      const char *upload UNUSED, size_t *upload_size UNUSED,
			      void **state UNUSED)
{
	const struct metrics *metrics = data;
	STRBUF(text);

	if (!streq(method, MHD_HTTP_METHOD_GET) && !streq(method, MHD_HTTP_METHOD_HEAD))
		return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "Only GET is allowed.\n");
	if (!streq(url, "/metrics") && !streq(url, "/"))
		return refuse(connection, MHD_HTTP_NOT_FOUND, "The metrics are at /metrics.\n");
	/* A probe that was skipped, or did not run, must not look like an absence of events. */
	if (!file_read(metrics->file, &text))
		return refuse(connection, MHD_HTTP_SERVICE_UNAVAILABLE,
			      "The script's prometheus probe did not run.\n");
	if (text.length && ((long)text.length == metrics->cut_size || !ends_with(text.data, "\n")))
		return refuse(connection, MHD_HTTP_INTERNAL_SERVER_ERROR,
			      "The metrics were cut short; raise the probe's maxsize.\n");
	return respond(connection, MHD_HTTP_OK, strbuf_text(&text), text.length);
}

bool metrics_serve(struct metrics *metrics, const struct module *module)
{
	if (metrics->listener < 0)
		return true;
	metrics->file =
		arena_printf(module->arena, "/proc/systemtap/%s/" PROCFS_NAME, module->name);
	metrics->daemon =
		LATE_CALL(httpd, MHD_start_daemon, MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_ITC, 0,
			  NULL, NULL, answer, metrics, MHD_OPTION_LISTEN_SOCKET, metrics->listener,
			  MHD_OPTION_CONNECTION_LIMIT, CONNECTIONS_MAX,
			  MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);
	if (!metrics->daemon)
		return complain("cannot start the metrics server");
	metrics->listener = -1;
	return true;
}

void metrics_stop(struct metrics *metrics)
{
	if (metrics->daemon)
		LATE_CALL(httpd, MHD_stop_daemon, metrics->daemon);
	metrics->daemon = NULL;
	close_fd(&metrics->listener);
}
