"""The model file, expansion at run time, scoring and explanation."""
