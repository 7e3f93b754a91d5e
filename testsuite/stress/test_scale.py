# SPDX-License-Identifier: GPL-2.0-or-later
"""Large arrays and large scripts give the right answers."""
from harness import expect, options, quote


def large_array(t, size):
    module = t.module("-g", "--suppress-time-limits", "-e", f"""
        global a[{size}]
        probe oneshot {{
            for (i = 0; i < {size}; i++) a[i * 4096] = i * 7919 % {size}
            for (i = 0; i < {size}; i++) sum += a[i * 4096]
            println(sum)
            foreach (v- = k in a limit 20) println(v)
        }}""")
    top = "".join(f"{size - 1 - i}\n" for i in range(20))
    expect((yield quote("staprun", module)), f"{size * (size - 1) // 2}\n{top}")


def test_100000_elements(t):
    yield from large_array(t, 100000)


@options(slow=True)
def test_1000000_elements(t):
    yield from large_array(t, 1000000)


def large_script(t, functions):
    text = "".join(f"function f{i}(n) {{\n  if (n > {i})\n    return n - {i}\n}}\nprobe begin {{ sum += f{i}(5000) }}\n"
                   for i in range(functions))
    (t.folder / "large.stp").write_text(text + "global sum probe begin(1) { println(sum); exit() }")
    expect((yield quote("staprun", t.module("large.stp"))), f"{sum(5000 - i for i in range(functions))}\n")


def test_1000_lines(t):
    yield from large_script(t, 200)


@options(slow=True)
def test_10000_lines(t):
    yield from large_script(t, 2000)
