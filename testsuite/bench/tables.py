# SPDX-License-Identifier: GPL-2.0-or-later
"""The results, as the manual has them."""


def print_table(title, header, rows):
    print(f"\n{title}\n\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(row) + " |", flush=True)
