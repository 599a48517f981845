def degree(lexicon, listed, word):
    """`listed` is spelt as the lexicon has it; `word` may be inflected."""
    return {other: found for other, _, found in lexicon.related([word], 1e-9)}.get(listed, 0)
