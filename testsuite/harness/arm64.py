# SPDX-License-Identifier: GPL-2.0-or-later
"""The arm64 kernel that scripts/prepare-arm64 unpacks."""
import os

SERIES = os.environ.get("ARM64_SERIES", "6.1")


def release():
    return SERIES + "-arm64"
