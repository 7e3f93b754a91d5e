" SPDX-License-Identifier: GPL-2.0-or-later
autocmd BufRead,BufNewFile *.stp,*.stpm set filetype=stap
