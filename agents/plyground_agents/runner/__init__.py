"""Runs an agent's code in a new process for each match, in a sandbox if that is asked for.

referee ◀─ gRPC ─▶ runner: `bridge`, `template` ◀─ JSON ─▶ match process: `worker`
                   outside the sandbox                      inside, with no gRPC or token

The template process loads the agent's module once, and each match's process is a fork of it.
For a check of a search, `probing` takes the place of `bridge`, and each probe that of a match.
A program that speaks gRPC itself is run by `transport.relay` instead.
"""
