/* SPDX-License-Identifier: GPL-2.0-or-later */
/* stap --example --bundle FOLDER: a bundle of each tool. */
#ifndef TW_DEPLOY_TOOLBOX_H
#define TW_DEPLOY_TOOLBOX_H

#include "driver/options.h"

/* A tool that cannot be built does not keep the others from it. */
bool bundle_toolbox(const struct options *options);

#endif
