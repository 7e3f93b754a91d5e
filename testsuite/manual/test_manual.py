# SPDX-License-Identifier: GPL-2.0-or-later
"""The manual's commands and scripts. With $TAPWRIGHT_SAMPLES set, a session's output replaces the page's."""
import os
import re
import shlex

from harness import SOURCE, expect, options, quote

PAGES = [SOURCE / "README.md", *sorted((SOURCE / "doc").glob("*.md"))]
SESSION = re.compile(r"(?<=```console\n).*?(?=```)", re.S)
NEEDS_NO_KERNEL = re.compile(r"mkdir|stap-sign|stap .*(-L|--doc|--bundle) ")
SAMPLE_LINES = 10


def steps_of(session):
    """Each command, which goes on while a quote is open, and its output."""
    for step in re.split(r"^\$ ", session, flags=re.M)[1:]:
        yield re.match(r"((?:[^'\n]|'[^']*')*)\n(.*)", step, re.S).groups()


def shapes(text):
    return [" ".join(re.sub(r"0x[0-9a-f]+|\d+|[@-]{2,}|@", " ", line).split()) for line in text.splitlines()]


def sample(text):
    lines = [line.rstrip() for line in text.splitlines() if line.strip()]
    return "".join(line + "\n" for line in lines[:SAMPLE_LINES] + ["..."] * (len(lines) > SAMPLE_LINES))


def run_sessions(t, pages):
    """A guest compiles slowly, so its stap finds each module in a cache that the host has filled."""
    settings = {"SYSTEMTAP_DIR": str(t.folder / "home"), "SYSTEMTAP_RELEASE": t.kernel, "LC_ALL": "C",
                "TAPWRIGHT_KERNELS": t.kernel_paths()[2], "XDG_DATA_HOME": str(t.folder)}
    steps = [step for page in pages for session in SESSION.findall(page.read_text()) for step in steps_of(session)]
    script = [quote("export", *map("=".join, settings.items()))]
    for at, (command, shown) in enumerate(steps):
        if command.startswith("cat "):
            (t.folder / command[4:]).write_text(shown)
        if command.startswith("cat ") or NEEDS_NO_KERNEL.match(command):
            (t.folder / f"{at}.out").write_text(expect(t.run("sh", "-c", command, env=settings)).stdout)
            continue
        if command.startswith("stap "):
            expect(t.run("sh", "-c", f"stap -p4 {command[5:].partition(' | ')[0]}", env=settings))
        script.append(f"{{ {command}\n}} >{at}.out")
    expect((yield " &&\n".join(script)))
    seen = {command: (t.folder / f"{at}.out").read_text().replace(f"{t.folder}/", "")
            for at, (command, _) in enumerate(steps)}
    if os.environ.get("TAPWRIGHT_SAMPLES"):
        for page in pages:
            page.write_text(SESSION.sub(lambda session: "".join(
                f"$ {command}\n{sample(seen[command])}" for command, _ in steps_of(session[0])), page.read_text()))
        return
    for command, shown in steps:
        assert set(shapes(shown)) - {"..."} <= set(shapes(seen[command])), (command, seen[command])
        assert bool(shown) == bool(seen[command]), (command, seen[command])


@options(kernels=["6.1"], x86_only=True, slow=True, timeout=600)
def test_every_session(t):
    yield from run_sessions(t, PAGES)


@options(x86_only=True)
def test_the_language_reference(t):
    examples = re.findall(r"```stap\n(.*?)```\n```text\n(.*?)```", (SOURCE / "doc/language.md").read_text(), re.S)
    modules = [t.module(*["-g"] * ("%{" in script), "-e", script) for script, _ in examples]
    assert len(modules) > 10
    expect((yield " && ".join(quote("staprun", module) for module in modules)), "".join(text for _, text in examples))


def blocks():
    """The indented ones, and the sessions' commands."""
    for page in PAGES:
        text = page.read_text()
        yield from (command for session in SESSION.findall(text) for command, _ in steps_of(session))
        for block in re.findall(r"\n\n((?:    .*\n)+)", re.sub(r"```.*?```", "", text, flags=re.S)):
            yield re.sub(r"^    ", "", block, flags=re.M)


def commands():
    for block in blocks():
        for line in re.findall(r"^stap(?:[^'\n]|'[^']*')*", block, re.M):
            yield shlex.split(line, comments=True)


@options(kernels=["6.1"])
def test_every_script_translates(t):
    scripts = [block for block in blocks() if re.match(r"probe |global |@tool", block)]
    scripts += [words[words.index("-e") + 1] for words in commands() if "-e" in words]
    assert len(scripts) > 20
    (t.folder / "own.c").write_text("int accept_one(void) { return 1; } int main(void) { return 0; }")
    program = t.compile("own.c")
    for script in scripts:
        result = t.stap("-p2", "-c", program, "-e", script)
        assert not result.status, (script, result.stderr)


def test_every_option_exists(t):
    for program, *words in commands():
        page = next((SOURCE / "doc/man").glob(f"{program}.?")).read_text().replace("\\-", "-")
        for option in re.findall(r"(?:^|\0)(--[a-z-]+|-[A-Za-z])", "\0".join(words)):
            assert re.search(rf"(?<![\w-]){option}\b", page), (program, option)


def test_every_link_leads_somewhere(t):
    for page in PAGES + [SOURCE / "CHANGELOG.md", SOURCE / "testsuite/README.md"]:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page, name)
            assert not anchor or anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading
                                            in re.findall(r"^#+ (.*)", target.read_text(), re.M)], (page, anchor)
