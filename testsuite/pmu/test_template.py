"""The test that comes with the tapset template."""
from harness.scripts import script_test
from harness.tools import SOURCE

test_skeleton = script_test(SOURCE / "doc/tapset-template/skeleton_test.stp")
