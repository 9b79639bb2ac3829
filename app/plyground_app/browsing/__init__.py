"""What a visitor to the pages can do: read results, watch, review, explore a search and play."""
