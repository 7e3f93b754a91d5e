/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The requests of shared/user_abi.h. Process context, without the session's mutex. */
#ifndef TW_CORE_USER_REQUESTS_H
#define TW_CORE_USER_REQUESTS_H

long tw_user_request(unsigned int request, unsigned long argument);

/* When the module is unloaded. */
void tw_user_release(void);

/* Optional units define these. */
long tw_user_tables_request(unsigned int request, unsigned long argument);
void tw_user_tables_release(void);
long tw_namespaces_choose(long pid);
void tw_namespaces_release(void);

/* Under the session's mutex, around all the sources' hooks. The first returns 0 or tw_refuse()'s error. */
int tw_target_attach(void);
void tw_target_detach(void);

#endif
