"""Games that are nothing but a tree: one that a person typed, or one made from a seed."""
