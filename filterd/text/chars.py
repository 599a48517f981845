"""A folded character: 32 bits that hold its code point and all that the kernels ask about it."""

CODE = (1 << 18) - 1

HAN = 1 << 18
LETTER = 1 << 19
DIGIT = 1 << 20
SPACE = 1 << 21
# Punctuation that ends a clause. Other punctuation, symbols and emoji have no bit of their own.
STOP = 1 << 22
IN_WORD = HAN | LETTER | DIGIT

# A space that stands for several, which still parts words when the letters are spaced out.
WIDE = 1 << 23
# A letter of another script that looks like no Latin one.
FOREIGN = 1 << 24
# Half of a Chinese character that can be written as two.
PART = 1 << 25
# In the folding table alone: the code is a row of `Folding.several`.
SEVERAL = 1 << 26

# The top bits name what a character may be standing in for: 1 to 26 for the Latin letter that a
# letter looks like, 1 to 10 for the digit that a Chinese numeral means.
TWIN_SHIFT = 27

BLANK = SPACE | ord(" ")
ZERO = DIGIT | ord("0")
LETTER_A = LETTER | ord("a")
