/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes the rings' bytes to a recording, or to one for each CPU. */
#ifndef TW_STAPRUN_OUTPUT_RECORDER_H
#define TW_STAPRUN_OUTPUT_RECORDER_H

#include "common/output_file.h"
#include "recording/stream.h"
#include "staprun/load/loader.h"
#include "staprun/user/stack_names.h"

/* recorder_close() is needed even if recorder_error() is then set. */
struct recorder *recorder_open(struct module *module, const struct record_formats *formats,
			       const struct output_options *options, const struct tw_setup *setup,
			       bool bulk);

/* Before the start. @names may be NULL. */
void recorder_name_stacks(struct recorder *recorder, struct stack_names *names);

/* Writes the stacks that have become known since their events were taken. */
void recorder_catch_up(struct recorder *recorder);

/* Before anything is taken. If it is closed without this, old files stay as they were. */
void recorder_begin(struct recorder *recorder);

/* Takes all that @stream holds. */
void recorder_take(struct recorder *recorder, unsigned ring, struct stream *stream);
void recorder_add_loss(struct recorder *recorder, unsigned ring, uint64_t time, uint64_t count);

/* Goes on in new files, if they are a series. */
void recorder_switch(struct recorder *recorder);
void recorder_close(struct recorder *recorder, const struct tw_status *status);

/* The errno of the first failure, which has been reported; or 0. */
int recorder_error(const struct recorder *recorder);

#endif
