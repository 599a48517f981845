class FilterdError(Exception):
    """A problem that the user can fix. The command line prints its message, with no traceback."""
