"""Decides whether a stored program runs in the sandbox, and which variables it is given.

A database may come from anyone, and so may what it says of its programs. So each program is signed
as it is stored, with a key that only its user can read.
"""

import hashlib
import hmac
import json
import os
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache

from plyground_common.errors import OperatorRefusal
from plyground_sandbox.availability import why_unavailable
from plyground_server.identity import Program


@cache
def temporary_key() -> str:
    """Return a signing key that lasts only as long as this process."""
    return secrets.token_hex(16)


@dataclass(frozen=True)
class Trust:
    key: Callable[[], str] = temporary_key
    sandbox: bool | None = None  # What the user asked for. None leaves it to each program.
    passed_names: tuple[str, ...] = ()  # Variables that the user has asked to pass on.
    private: list[str] = field(default_factory=list)  # Paths that no sandbox may read.

    def signed(self, program: Program) -> Program:
        if program.is_built_in:
            return program
        return replace(program, signature=self._signature(program))

    def is_own(self, program: Program) -> bool:
        return program.is_built_in or hmac.compare_digest(
            program.signature.encode(), self._signature(program).encode()
        )

    def applied(self, name: str, program: Program) -> Program:
        """Return the program with the sandbox and the variables that it is to run with now."""
        if program.is_built_in:
            return program
        is_own = self.is_own(program)
        is_trusted = is_own or self.sandbox is False
        stored_names = program.passed_names if is_trusted else ()
        names = tuple(sorted({*stored_names, *self.passed_names}))
        for variable in names:
            if variable not in os.environ:
                raise OperatorRefusal(
                    f"{name} needs the variable {variable}.",
                    f"It was entered with --env {variable}, which is not set.",
                )

        is_sandboxed = self.sandbox
        if is_sandboxed is None:
            is_sandboxed = program.is_sandboxed or not is_own
        if is_sandboxed and program.folder and not program.image:
            raise OperatorRefusal(
                f"{name} was stored to run in {program.folder}, which the sandbox does not allow.",
                "Enter it again, or add --no-sandbox if you trust all the code in this database.",
            )
        program = replace(
            program, is_sandboxed=is_sandboxed and not program.image, passed_names=names
        )
        # These fields point outside the bundle, so they are dropped from an untrusted program.
        return program if is_trusted else replace(program, origin="", pinned={})

    def _signature(self, program: Program) -> str:
        """Sign only the fields that are set, so that adding a field invalidates no signature."""
        fields = vars(program) | {"snapshot": hashlib.sha256(program.snapshot).hexdigest()}
        signed = {key: value for key, value in fields.items() if value and key != "signature"}
        text = json.dumps(signed, sort_keys=True)
        return hmac.new(self.key().encode(), text.encode(), "sha256").hexdigest()


def require_sandbox() -> None:
    if reason := why_unavailable():
        raise OperatorRefusal(
            f"There is no sandbox here: {reason}.",
            "Run the code in containers, with --isolate; or use --no-sandbox to accept that it "
            "can read and change all your files.",
        )
