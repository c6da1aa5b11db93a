"""A competition in rounds: the whole, and a competition of its own for each round."""
