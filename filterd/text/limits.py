"""The most that the kernels will read."""

MAX_TEXT_BYTES = 64 * 1024

# Folding can lengthen text, as ½ becomes 1/2, but never to over two characters for a byte.
MAX_CHARS = 2 * MAX_TEXT_BYTES
