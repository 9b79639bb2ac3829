"""Records what an unedited agent does with the positions of one turn.

This runs in the agent's own process. `analysis.diagnosis` judges the record in another.
"""
