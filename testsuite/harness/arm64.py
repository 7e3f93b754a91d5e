"""The arm64 kernels that scripts/prepare-arm64 unpacks."""
import os
import pathlib

CACHE = pathlib.Path(os.environ.get("XDG_CACHE_HOME") or pathlib.Path.home() / ".cache")
KERNELS = pathlib.Path(os.environ.get("TAPWRIGHT_KERNELS") or CACHE / "tapwright/kernels")
SERIES = os.environ.get("ARM64_SERIES") or "6.1"


def release():
    """If there is none, a name that stap will say it cannot find."""
    found = sorted(KERNELS.glob(f"lib/modules/{SERIES}.*-arm64"), key=lambda path: (len(path.name), path.name))
    return found[-1].name if found else f"{SERIES}-arm64"
