/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What stap and "staprun --piped" say to each other, on staprun's standard input and output.
 *   staprun: a line with the greeting, the architecture and the kernel's release
 *   stap:    the module's size as 8 little-endian bytes, and the module
 *   staprun: the script's output
 *   stap:    a byte now and then, to show that it is there; the end of input ends the session
 */
#ifndef TW_COMMON_REMOTE_PROTOCOL_H
#define TW_COMMON_REMOTE_PROTOCOL_H

#define REMOTE_GREETING "tapwright-remote-1"
#define REMOTE_HEARTBEAT_SECONDS 5
#define REMOTE_SILENCE_SECONDS 30

#endif
