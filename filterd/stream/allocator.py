"""Having glibc give a replaced model's memory back."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def return_large_blocks() -> None:
    """Left alone, glibc raises these limits as it goes, and a few reloads cost 120 MB for good."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 2**20)
        # Room for a batch, or the heap would shrink and grow with each one.
        mallopt(_M_TRIM_THRESHOLD, 8 * 2**20)
