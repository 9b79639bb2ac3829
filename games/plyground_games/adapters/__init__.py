"""Games whose rules come from another library, which is imported only when it is needed."""
