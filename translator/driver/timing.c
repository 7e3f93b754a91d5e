// SPDX-License-Identifier: GPL-2.0-or-later
/* The probes that -t and --monitor add to a script. */
#include "driver/compilation.h"
#include "sema/passes.h"

/* The report comes after all the script's own end or error probes. */
static const char report[] =
	"%{\n#include \"lib/timing.h\"\n%}\n"
	"private function report() %{ tw_timing_report(c); %}\n"
	"probe __timing.end = end(0x7fffffffffffffff), error(0x7fffffffffffffff) {}\n"
	"probe __timing.end { report() }\n";

/* staprun -M sets the interval. */
static const char monitor[] =
	"private seconds\n"
	"private function show(seconds:long) %{ tw_timing_monitor(c, STAP_ARG_seconds); %}\n"
	"private function obey(key:string) %{ tw_timing_key(c, *STAP_ARG_key); %}\n"
	"probe __timing.tick = timer.s(1) {}\n"
	"probe __timing.key = input.char {}\n"
	"probe __timing.reset = input.char { if (char != \"c\") next }\n"
	"probe __timing.tick { if (++seconds % __monitor_interval == 0) show(seconds) }\n"
	"probe __timing.key { obey(char) }\n";

void add_timing_probes(struct compilation *compilation)
{
	int64_t seconds = compilation->options->monitor_seconds;
	const char *text = report;
	const struct source *source;

	if (seconds) {
		text = arena_printf(compilation->arena, "%s%sglobal __monitor_interval = %lld\n",
				    report, monitor, (long long)seconds);
		compilation->program.reset_point = "__timing.reset";
	}
	source = source_of_text(compilation->arena, "<timing>", text, SOURCE_STANDARD);
	compilation->program.timing_source = source;
	use_unit(&compilation->program, library_add(&compilation->library, source));
}
