"""Holds an agent to minimax, alpha-beta or expectimax, from a record of what it did.

`examining.examine` takes these steps:

1. `choosing` makes the `cases`, some with `made_up` values. `questioning` puts them to the agent.
   An agent with a table gets more, from `transpositions`.
2. Each `log` is laid over its case's tree (`answers`), in the agent's order (`visits`).
3. `judging` looks for a fault in each, by the values in `valuing` and the cuts in `pruning`.
   It allows for the agent's `habits`.
4. A fault is dropped if it has one of the `excuses`, or rests on an evaluation that `two_lines`
   shows to be the agent's own. Such an agent is judged by its `own_estimates`, `backups` and
   `seat_signs`. One whose search is not seen is judged as `own_boards` says.
5. `shrinking` makes the case small, `comparing` lays it beside the right search, and `causes`
   looks for a mistake that explains every answer.
6. `reporting`, `wording` and `scope` write the `findings`.
"""
