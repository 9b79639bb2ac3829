"""Watches an agent's search, with its code confined as in a match.

`checks` has the SDK's `diagnosis` judge a search in this process. `asking` gives it a function
that puts a probe to the agent, through the runner that `prober` starts and limits. `observations`
checks what comes back, and `rules_errors` whether a failure was the game's. `accounts` puts a
finding into words. `workers` runs checks in other processes.
"""
