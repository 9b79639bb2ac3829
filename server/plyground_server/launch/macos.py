"""Reads the CPU time of a process's reaped children on macOS, which psutil gives as 0."""

import ctypes
from functools import cache

_RUSAGE_INFO_V1 = 1


class _Usage(ctypes.Structure):
    """`struct rusage_info_v1`, from <sys/resource.h>. Its times are in the kernel's ticks."""

    _fields_ = (
        ("uuid", ctypes.c_uint8 * 16),
        ("own_counts", ctypes.c_uint64 * 10),
        ("child_user_time", ctypes.c_uint64),
        ("child_system_time", ctypes.c_uint64),
        ("other_child_counts", ctypes.c_uint64 * 4),
    )


def reaped_cpu_seconds(pid: int) -> float:
    """Return 0 if the process has ended, or may not be read."""
    usage = _Usage()
    if _system_library().proc_pid_rusage(pid, _RUSAGE_INFO_V1, ctypes.byref(usage)):
        return 0.0
    numerator, denominator = _nanoseconds_per_tick()
    return float(usage.child_user_time + usage.child_system_time) * numerator / denominator / 1e9


def _nanoseconds_per_tick() -> list[int]:
    fraction = (ctypes.c_uint32 * 2)()
    _system_library().mach_timebase_info(fraction)
    return list(fraction)


@cache
def _system_library() -> ctypes.CDLL:
    return ctypes.CDLL("/usr/lib/libSystem.B.dylib")
