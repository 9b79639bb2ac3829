"""The parts of `train` and `evolve` that compute: self-play, fitting and breeding."""
