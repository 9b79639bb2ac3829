"""`python -m plyground_cli`, for where the `plyground` script is not on the path."""

from plyground_cli.app import main

main()
