# SPDX-License-Identifier: GPL-2.0-or-later
"""What a test_*.py file imports."""
from .tools import KERNELS, SOURCE, Result, expect, options, quote

__all__ = ["KERNELS", "SOURCE", "Result", "expect", "options", "quote"]
