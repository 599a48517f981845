"""The tables that a model carries so that it reads text the same way wherever it runs."""
