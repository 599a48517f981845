"""Bytes to folded characters to words to features: the compiled kernels."""
