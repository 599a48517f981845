"""The one place that decides, whichever way a message arrives."""
