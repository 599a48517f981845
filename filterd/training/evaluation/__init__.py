"""How well a model does on labelled messages, as figures, tables and a page."""
