"""From labelled messages to a model, and how good it is."""
