# SPDX-License-Identifier: GPL-2.0-or-later
"""Finds the tests, and runs each up to its guest command and on from there."""
import importlib.util
import inspect
import time
import traceback

from .matrix import is_small
from .scripts import script_test
from .tools import OLDEST_AND_NEWEST, SOURCE, Tools

SUITE = SOURCE / "testsuite"


class Run:
    """One test on one kernel."""

    def __init__(self, name, test, tools):
        self.name = name
        self.title = f"{name} on {tools.kernel}"
        self.test = test
        self.tools = tools
        self.options = getattr(test, "options", {})
        self.steps = self.command = self.failure = None
        self.seconds = self.guest_seconds = 0

    def attempt(self, step):
        start = time.monotonic()
        try:
            step()
        except Exception as error:
            places = [place for place in traceback.extract_tb(error.__traceback__) if "/harness/" not in place.filename]
            self.failure = "".join(traceback.format_list(places[-2:])) + f"{type(error).__name__}: {error}"
        self.seconds += time.monotonic() - start

    def start(self):
        def step():
            self.tools.folder.mkdir()
            self.steps = self.test(self.tools)
            if inspect.isgenerator(self.steps):
                self.command = next(self.steps)
        self.attempt(step)
        return self

    def finish(self, result):
        def step():
            try:
                self.steps.send(result)
            except StopIteration:
                return
            raise AssertionError("a test can yield only once")
        self.attempt(step)


def python_tests(path):
    specification = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return [(name[5:], test) for name, test in vars(module).items() if name.startswith("test_") and callable(test)]


def all_tests():
    for path in sorted(SUITE.rglob("*")):
        name = str(path.relative_to(SUITE).with_suffix(""))
        if {"bench", "data"} & set(path.relative_to(SUITE).parts[:-1]):
            continue
        if path.suffix == ".stp":
            yield name, script_test(path)
        elif path.suffix == ".py" and path.name.startswith("test_"):
            for case, test in python_tests(path):
                yield f"{name}:{case}", test


def suits(settings, tools):
    if settings.get("gcc_only") and tools.has_option("CC_IS_CLANG"):
        return False
    return "since" not in settings or tools.series() >= settings["since"]


def plan(names, kernels, only_these, slow, sample, build, scratch):
    """A test runs on the first kernel. In a thorough run, all do on each but those that no kernel affects."""
    runs = []
    for name, test in all_tests():
        settings = getattr(test, "options", {})
        if settings.get("on_request") and not any(part.startswith(name.split(":")[0]) for part in names):
            continue
        too_slow = settings.get("slow") and not slow and not (only_these and settings.get("in_matrix"))
        if too_slow or (names and not any(part in name for part in names)):
            continue
        differs = settings.get("each_kernel") or inspect.isgeneratorfunction(test)
        everywhere = differs and (Tools.is_thorough or only_these)
        sampled = OLDEST_AND_NEWEST if settings.get("sample") and not only_these else []
        for kernel in settings.get("kernels") or (kernels if everywhere else kernels[:1]) + sampled:
            if settings.get("x86_only") and kernel.endswith("arm64"):
                continue
            if (is_small(kernel) and settings.get("stock_only")) or (only_these and kernel not in kernels):
                continue
            if kernel in OLDEST_AND_NEWEST and not (sample or only_these):
                continue
            if not suits(settings, Tools(build, kernel, scratch)):
                continue
            runs.append(Run(name, test, Tools(build, kernel, scratch / str(len(runs)))))
    return runs
