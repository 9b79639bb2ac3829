"""Runs one command to its end, in a sandbox whose policy is in the environment."""

import os
import sys

from plyground_sandbox.policy import COMMAND_FAILED, POLICY_VARIABLE, Policy
from plyground_sandbox.sandbox import Sandbox


def main(command: list[str]) -> int:
    sandbox = Sandbox(Policy.from_json(os.environ[POLICY_VARIABLE]), command)
    status = sandbox.process.wait()
    sandbox.kill()
    if sandbox.violation:
        print(sandbox.violation)
    return COMMAND_FAILED if status else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
