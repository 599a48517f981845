"""The HTTP side: the API, the chat servers' hooks, metrics and health."""
