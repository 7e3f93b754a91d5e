/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The handlers of options whose values need checking, or that act at once. */
#ifndef TW_DRIVER_OPTION_VALUES_H
#define TW_DRIVER_OPTION_VALUES_H

#include "driver/options.h"

#define NO_SERVER "Tapwright has no compile server; build with -r, and run the module with staprun"

bool take_script_text(void *options, const char *text);
bool take_privilege(void *options, const char *level);
bool take_command(void *options, const char *command);
bool take_release(void *options, const char *release);
bool take_namespace_pid(void *options, const char *pid);
bool take_buffer_size(void *options, const char *megabytes);
bool take_sysroot(void *options, const char *path);
bool take_server_on_error(void *options, const char *choice);
bool take_global(void *options, const char *assignment);
bool take_pass_verbosity(void *options, const char *digits);
bool take_runtime(void *options, const char *name);
bool take_compatible(void *options, const char *version);
bool take_colour(void *options, const char *when);
bool take_prologue_searching(void *options, const char *when);
bool take_debuginfo(void *options, const char *format);
bool take_download_debuginfo(void *options, const char *choice);
bool take_monitor(void *options, const char *seconds);
bool take_sysenv(void *options, const char *assignment);
bool take_modinfo(void *options, const char *assignment);
bool take_make_argument(void *options, const char *assignment);
bool limit_address_space(void *options, const char *amount);
bool limit_cpu_time(void *options, const char *amount);
bool limit_processes(void *options, const char *amount);
bool limit_stack(void *options, const char *amount);
bool limit_file_size(void *options, const char *amount);

/* Puts the words of the user's rc file before the command line's. */
bool arguments_with_rc_file(struct arena *arena, char **argv, struct strings *words);

#endif
