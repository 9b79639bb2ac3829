"""Games whose rules are another library's. Each imports it only when a position is needed."""
