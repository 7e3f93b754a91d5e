# SPDX-License-Identifier: GPL-2.0-or-later
"""The prometheus probe, its macros, and staprun --metrics."""
import json
import urllib.parse
import urllib.request

from harness.production import (background, free_port, networked_guest, outcomes, server_program, steps, until,
                                wait_for, wait_for_text)
from harness.tools import expect, options

WORKLOAD = r"""global total = 7, calls, sizes, delays, plain, text = "left out"
private global hidden
probe begin {
    calls["read", 1] = 3; calls["a \"b\"\\\n\xc3\xa9\xc3", -2] = 4; hidden = 1
    sizes["disk"] <<< -2; sizes["disk"] <<< 0; sizes["disk"] <<< 4; sizes["disk"] <<< 7; sizes["disk"] <<< 8
    delays <<< -1; delays <<< 9; delays <<< 10; delays <<< 30
    plain <<< 5; plain <<< 6
    println("ready")
}
probe end { if (total == hidden) { print(@hist_log(sizes[text])); print(@hist_linear(delays, 0, 20, 10)) } }
"""
ODD = r'a \"b\"\\\né\\xc3'


def histogram(metric, labels, values, bounds):
    rows = [(bound, sum(value <= bound for value in values)) for bound in bounds] + [("+Inf", len(values))]
    return (f"# TYPE {metric} histogram\n" +
            "".join(f'{metric}_bucket{{{labels}{labels and ","}le="{bound}"}} {count}\n' for bound, count in rows) +
            f"{metric}_sum{{{labels}}} {sum(values)}\n{metric}_count{{{labels}}} {len(values)}\n")


def histograms(label):
    return (histogram("sizes", f'{label}="disk"', [-2, 0, 4, 7, 8], [-2, -1] + [2 ** k - 1 for k in range(64)]) +
            histogram("delays", "", [-1, 9, 10, 30], [-1, 9, 19, 29]))


def fetch(url):
    return f"/run/guest/bin/wget -q -O - http://{url}"


def test_macros(t):
    arities = range(1, 9)
    script = WORKLOAD + "function twice(n) { return 2 * n }\n" + "".join(
        f"global a{n} probe begin {{ a{n}[{', '.join(map(str, range(n)))}] = {n} }}\n" for n in arities
    ) + r"""global names probe begin { names["\"quoted\""] = 1 }
    probe prometheus {
        @prometheus_dump_value(total, "total")
        @prometheus_dump_array2(calls, "calls", "name", "cpu")
        @prometheus_dump_array2_map(a2, "mapped", "x", "y", twice, sprint, twice)
        @prometheus_dump_array1_map_unquoted(names, "names", "name", sprint, sprint)
        @prometheus_dump_hist_log1(sizes, "sizes", "device")
        @prometheus_dump_hist_linear(delays, "delays", 0, 20, 10)
    """ + "".join(f'@prometheus_dump_array{n}(a{n}, "a{n}", ' + ", ".join(f'"k{i}"' for i in range(n)) + ")\n"
                  for n in arities) + "}"
    t.module("--no-global-var-display", "-w", "-e", script, name="macros")
    expect((yield "staprun macros.ko -o /dev/null -c 'cat /proc/systemtap/macros/__prometheus'"),
           f'total 7\ncalls{{name="read",cpu="1"}} 3\ncalls{{name="{ODD}",cpu="-2"}} 4\nmapped{{x="0",y="2"}} 4\n'
           'names{name="quoted"} 1\n' + histograms("device") +
           "".join(f"a{n}{{" + ",".join(f'k{i}="{i}"' for i in range(n)) + f"}} {n}\n" for n in arities))


def test_server(t):
    t.module("--export-globals", "-e", WORKLOAD, name="export")
    t.module("-e", 'probe procfs("__prometheus").read.maxsize(8) { $value = "a 1\\nbc 22\\n" }', name="cut")
    outcome = outcomes(t, (yield "\n".join([
        "staprun --metrics 9400 export.ko >out & server=$!", until("[ -s out ]"),
        steps(metrics=fetch("127.0.0.1:9400/metrics"), path=fetch("127.0.0.1:9400/other"),
              loopback=fetch("127.0.0.2:9400/metrics"), taken="staprun --metrics 9400 export.ko",
              address=f"staprun --metrics 127.0.0.2:9400 export.ko -o /dev/null -c '{fetch('127.0.0.2:9400/')}'",
              cut=f"staprun --metrics 9401 cut.ko -c '{fetch('127.0.0.1:9401/metrics')}'"),
        "kill $server && wait $server"])))
    for name in "metrics", "address":
        expect(outcome(name),
               '# TYPE total untyped\ntotal{} 7\n# TYPE calls untyped\ncalls{key1="read",key2="1"} 3\n'
               f'calls{{key1="{ODD}",key2="-2"}} 4\n' + histograms("key1") +
               "# TYPE plain summary\nplain_sum{} 11\nplain_count{} 2\n")
    expect(outcome("path"), "", 1, "404")
    expect(outcome("loopback"), "", 1, "refused")
    expect(outcome("taken"), "", 1, "cannot listen on 9400: Address already in use")
    expect(outcome("cut"), "", 1, "500")


def test_a_full_array_and_a_long_label(t):
    t.module("--export-globals", "-DMAXSTRINGLEN=64", "-e",
             r"""global wide, long_key probe begin {
                 for (i = 0; i < 2048; i++) wide[i, i] = i
                 for (i = 0; i < 40; i++) key .= "\""
                 long_key[key] = 1 }""", name="full")
    result = expect((yield "staprun full.ko -c 'cat /proc/systemtap/full/__prometheus'"))
    assert [line for line in result.stdout.splitlines() if line[0] != "#"] == \
        [f'wide{{key1="{i}",key2="{i}"}} {i}' for i in range(2048)] + ['long_key{key1="' + r'\"' * 27 + '"} 1']


def test_the_statement_limit(t):
    t.module("-e", 'probe prometheus { for (i = 0; i < 300000; i++) $value = "" }', name="endless")
    expect((yield "staprun endless.ko -c 'cat /proc/systemtap/endless/__prometheus'"), "", 1, "MAXACTION")


def test_refusals(t):
    expect(t.stap("-p2", "-e", "probe prometheus { __allow_large_dump() }"), "", 1, "__allow_large_dump")
    module = t.module("-e", "probe begin { exit() }")
    expect(t.run("staprun", "--metrics", "9400", module), "", 1, "has no metrics to serve")
    expect(t.run("staprun", "--metrics", "9400", "-L", module), "", 1, "needs staprun to stay")
    expect(t.run("staprun", "--metrics", "9400", "-A", module), "", 1, "for starting a script")
    for port in "0", "65536", "web", "127.0.0.1:":
        expect(t.run("staprun", "--metrics", port, module), "", 1, "a port from 1 to 65535")


@options(slow=True, each_kernel=True)
def test_prometheus_scrapes_a_running_script(t):
    t.module("--export-globals", "-e", WORKLOAD + "global ticks probe timer.ms(100) { ticks++ }", name="live")
    target, own = free_port(), free_port()
    (t.folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [
        {"job_name": "live", "scrape_interval": "2s", "static_configs": [{"targets": [f"127.0.0.1:{target}"]}]}]}))

    def query(expression):
        url = f"http://127.0.0.1:{own}/api/v1/query?query={urllib.parse.quote(expression)}"
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as answer:
            return [(found["metric"], found["value"][1]) for found in json.load(answer)["data"]["result"]]

    command = "exec staprun --metrics 10.0.2.15:9400 live.ko"
    with networked_guest(t, "guest", t.kernel, target, 9400, command) as guest, \
            background(t, "server", server_program("usr/bin/prometheus"), "--config.file=prometheus.yml",
                       "--storage.tsdb.path=data", f"--web.listen-address=127.0.0.1:{own}") as server:
        wait_for_text(t, guest, "guest.out", "ready")
        wait_for_text(t, server, "server.err", "ready to receive web requests")
        wait_for(lambda: query("increase(ticks[1m]) > 0"), "two scrapes", 90)
        assert {labels["key1"]: value for labels, value in query("calls")} == {"read": "3", 'a "b"\\\né\\xc3': "4"}
        assert query("histogram_quantile(0.5, delays_bucket)")[0][1] == "9"
        assert query('sizes_bucket{le="7"}')[0][1] == "4"
