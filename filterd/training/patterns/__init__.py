"""Mining the patterns `left → right` that expansion follows."""
