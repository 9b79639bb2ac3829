"""Builds the seccomp filter, which decides the system calls that a sandbox may make.

A call that is not listed fails with ENOSYS, as on a kernel that lacks it. That covers ptrace,
io_uring, namespaces, System V and POSIX message queues, keyrings, and all that Linux will add.
"""

import errno
import os
import signal
import socket
import termios
from collections.abc import Iterator

import pyseccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, NE, NOTIFY, Arg

from plyground_sandbox.kernel import call
from plyground_sandbox.policy import SandboxUnavailable

Rule = tuple[int, str, *tuple[Arg, ...]]  # An action, the calls' names, and the conditions.

# Landlock judges the paths of these.
_FILES = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek sendfile
    copy_file_range splice close close_range dup dup2 dup3 pipe pipe2 creat stat lstat fstat
    newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents
    getdents64 getcwd chdir fchdir mkdir mkdirat rmdir rename renameat renameat2 symlink symlinkat
    mknod mknodat ftruncate fsync fdatasync fadvise64 flock umask
"""
_MEMORY = "brk mmap munmap mremap mprotect madvise mincore msync membarrier get_mempolicy"
_PROCESSES = """
    execve execveat exit exit_group wait4 waitid arch_prctl set_tid_address set_robust_list rseq
    futex futex_waitv sched_yield sched_getaffinity sched_getparam sched_getscheduler
    sched_get_priority_min sched_get_priority_max getpriority getcpu getpid getppid gettid getsid
    getuid geteuid getresuid getgid getegid getresgid getgroups capget getrlimit setrlimit
    getrusage times sysinfo uname getrandom
"""
# With no capabilities, these can only set the ids that a process has already, as `make` does.
_IDS = "setuid setgid setreuid setregid setresuid setresgid"
_SIGNALS_AND_TIME = """
    rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigpending rt_sigtimedwait sigaltstack signalfd
    signalfd4 restart_syscall pause alarm getitimer setitimer time gettimeofday clock_gettime
    clock_getres clock_nanosleep nanosleep timerfd_create timerfd_settime timerfd_gettime
"""
_WAITING = """
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    epoll_pwait2 eventfd eventfd2
"""
# Only Unix stream sockets can be made, and those send to their peer alone.
_SOCKETS = """
    bind listen accept accept4 shutdown getsockname getpeername getsockopt setsockopt sendto
    sendmsg sendmmsg recvfrom recvmsg recvmmsg
"""
# These report success and do nothing, so that a sandbox stays on the core and at the priority that
# it was given, and honest code that makes them still runs.
_IGNORED = "sched_setaffinity sched_setscheduler sched_setparam setpriority"
# The supervisor judges these. For a sandbox that has its own user, the kernel does.
_SUPERVISED = """
    fork vfork kill tkill tgkill connect chmod fchmod fchmodat utimensat truncate link linkat
    unlink unlinkat getpgid getpgrp
"""
_LEAVING_THE_GROUP = "setsid setpgid"
_FORBIDDEN = "chown fchown lchown fchownat utime utimes futimesat ptrace"
# Libraries do without these when the file system lacks them. `fallocate` fills a disk at once.
_UNSUPPORTED = """
    fallocate getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr setxattr lsetxattr
    fsetxattr removexattr lremovexattr fremovexattr
"""

# Other commands send signals (F_SETOWN), or make another process's `open` wait (F_SETLEASE).
_FCNTLS = (*range(8), 36, 37, 38, 1030, 1032)  # Flags, locks, duplicates and a pipe's size.
_IOCTLS = (termios.FIONREAD, termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX)
_TERMINAL_IOCTLS = (termios.TCGETS, termios.TIOCGWINSZ)
_PRCTLS = (3, 15, 16, 38, 39, 0x53564D41)  # Names, and reading flags.
# CLONE_PARENT and every CLONE_NEW*.
_FORBIDDEN_CLONE_FLAGS = 0x7E028000
_SOCKET_KIND = 0xF
_MFD_CLOEXEC = 1


def compile_filter(*, is_supervised: bool) -> bytes:
    """Return the filter as a BPF program. A call for another architecture kills the caller."""
    compiled = pyseccomp.SyscallFilter(ERRNO(errno.ENOSYS))
    try:
        for action, names, *conditions in _rules(is_supervised):
            for name in names.split():
                if number_of(name) >= 0:  # Newer architectures lack the older calls.
                    compiled.add_rule(action, name, *conditions)
    except OSError as error:  # libseccomp refuses an action that the kernel lacks.
        raise SandboxUnavailable("the kernel has no seccomp listeners") from error
    # Portable builds of Python, such as conda's, lack `os.memfd_create`.
    with os.fdopen(call("memfd_create", b"filter", _MFD_CLOEXEC), "w+b") as file:
        compiled.export_bpf(file)
        file.seek(0)
        return file.read()


def number_of(name: str) -> int:
    number: int = pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name)
    return number


def _rules(is_supervised: bool) -> Iterator[Rule]:
    # With no supervisor, a call that it would emulate reports success and does nothing.
    judged, emulated = (NOTIFY, NOTIFY) if is_supervised else (ALLOW, ERRNO(0))
    for names in (_FILES, _MEMORY, _PROCESSES, _IDS, _SIGNALS_AND_TIME, _WAITING, _SOCKETS):
        yield ALLOW, names
    yield ERRNO(0), _IGNORED
    yield ERRNO(errno.EPERM), _FORBIDDEN
    yield ERRNO(errno.EOPNOTSUPP), _UNSUPPORTED
    yield judged, _SUPERVISED
    yield emulated, _LEAVING_THE_GROUP
    yield judged, "clone", Arg(0, MASKED_EQ, _FORBIDDEN_CLONE_FLAGS, 0)
    yield emulated, "rt_sigaction", Arg(0, EQ, signal.SIGCHLD), Arg(1, NE, 0)
    yield ALLOW, "rt_sigaction", Arg(0, EQ, signal.SIGCHLD), Arg(1, EQ, 0)
    yield ALLOW, "rt_sigaction", Arg(0, NE, signal.SIGCHLD)
    yield ALLOW, "prlimit64", Arg(0, EQ, 0)
    yield ERRNO(errno.EPERM), "prlimit64", Arg(0, NE, 0)
    yield from ((ALLOW, "fcntl", Arg(1, EQ, command)) for command in _FCNTLS)
    yield from ((ALLOW, "ioctl", Arg(1, EQ, request)) for request in _IOCTLS + _TERMINAL_IOCTLS)
    yield from ((ALLOW, "prctl", Arg(0, EQ, option)) for option in _PRCTLS)
    yield ERRNO(errno.EACCES), "socket socketpair", Arg(0, NE, socket.AF_UNIX)
    for kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET):
        is_unix = Arg(0, EQ, socket.AF_UNIX)
        yield ALLOW, "socket socketpair", is_unix, Arg(1, MASKED_EQ, _SOCKET_KIND, kind)
    yield from _open_rules("open", judged, flags_at=1)
    yield from _open_rules("openat", judged, flags_at=2)


def _open_rules(name: str, judged: int, flags_at: int) -> Iterator[Rule]:
    # Landlock does not judge the access mode 3, nor before ABI 3 a read-only open that truncates.
    yield ERRNO(errno.EACCES), name, Arg(flags_at, MASKED_EQ, os.O_ACCMODE, os.O_ACCMODE)
    mode_and_truncation = os.O_ACCMODE | os.O_TRUNC
    yield ERRNO(errno.EACCES), name, Arg(flags_at, MASKED_EQ, mode_and_truncation, os.O_TRUNC)
    yield ALLOW, name, Arg(flags_at, MASKED_EQ, mode_and_truncation, os.O_RDONLY)
    yield ALLOW, name, Arg(flags_at, MASKED_EQ, os.O_ACCMODE, os.O_WRONLY)
    # Semaphores and shared memory are opened in /dev/shm with O_RDWR, and one of these flags.
    shared = (os.O_NOFOLLOW, os.O_EXCL)
    yield ALLOW, name, Arg(flags_at, MASKED_EQ, os.O_ACCMODE | sum(shared), os.O_RDWR)
    for flag in shared:
        yield judged, name, Arg(flags_at, MASKED_EQ, os.O_ACCMODE | flag, os.O_RDWR | flag)
