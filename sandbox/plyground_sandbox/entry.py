"""Enters a sandbox and executes the command. Run it as a script: `python -I -S entry.py FD`.

A new interpreter does this, since Python code cannot safely run between the fork and the exec of a
process that has threads. FD is a socket, on which `sandbox.py` sends what to apply and to run.
"""

import ctypes
import marshal
import os
import resource
import signal
import socket
import struct
import sys

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 1, 36, 38
_CAPABILITIES_VERSION = 0x20080522
_SECCOMP_SET_MODE_FILTER, _SECCOMP_FILTER_FLAG_NEW_LISTENER = 1, 8
_BPF_INSTRUCTION_BYTES = 8
_OPEN_FILES = 1024
_CANNOT_RUN = 127

_libc = ctypes.CDLL(None, use_errno=True)


def _call(function: str, *arguments: int | bytes, may_fail: bool = False) -> int:
    words = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    result: int = getattr(_libc, function)(*words)
    if result == -1 and not may_fail:
        sys.exit(f"{function} failed: {os.strerror(ctypes.get_errno())}")
    return result


def _limit(kind: int, most: int) -> None:
    _, hard = resource.getrlimit(kind)
    most = most if hard == resource.RLIM_INFINITY else min(most, hard)
    resource.setrlimit(kind, (most, most))


def main(supervisor: socket.socket) -> None:
    with supervisor.makefile("rb") as stream:
        config = marshal.load(stream)
    os.chdir(config["folder"])
    os.sched_setaffinity(0, [config["core"]])
    _limit(resource.RLIMIT_FSIZE, config["file_bytes"])
    _limit(resource.RLIMIT_NOFILE, _OPEN_FILES)
    _limit(resource.RLIMIT_CORE, 0)
    if user := config["user"]:  # This comes first, since a change of user clears the next setting.
        _limit(resource.RLIMIT_NPROC, config["tasks"])
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
    _call("prctl", _PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    # Orphans' CPU time stays in the sandbox. An older gVisor lacks this, and needs own users.
    _call("prctl", _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0, may_fail=bool(user))

    # Root loses its capabilities here, and no_new_privs keeps `exec` from giving them back.
    _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _call("capset", struct.pack("Ii", _CAPABILITIES_VERSION, 0), bytes(24))
    for ruleset in config["rulesets"]:
        _call("syscall", config["landlock_call"], ruleset, 0)
        os.close(ruleset)

    instructions = ctypes.create_string_buffer(config["filter"])
    length = len(config["filter"]) // _BPF_INSTRUCTION_BYTES
    program = struct.pack("HP", length, ctypes.addressof(instructions))
    flags = 0 if user else _SECCOMP_FILTER_FLAG_NEW_LISTENER
    listener = _call("syscall", config["seccomp_call"], _SECCOMP_SET_MODE_FILTER, flags, program)
    if user:
        supervisor.send(b"entered")
    else:
        socket.send_fds(supervisor, [b"entered"], [listener])
        os.close(listener)
    supervisor.close()

    command = config["command"]
    try:
        os.execvpe(command[0], command, config["environment"])
    except OSError as error:
        print(f"Cannot run {command[0]}: {error.strerror}.", file=sys.stderr)
        sys.exit(_CANNOT_RUN)


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])))
