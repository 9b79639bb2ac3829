"""Holds an agent to minimax, alpha-beta or expectimax, from a record of what it did.

`examining.examine` puts `cases` to the agent, `judging` finds faults in its `log` of each,
`shrinking` makes a faulty case small, `comparing` lays it beside the right search, and `causes`
looks for the mistake that explains every case.
"""
