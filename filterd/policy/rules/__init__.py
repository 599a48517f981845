"""The operator's rules: reading them, and matching a batch of messages against them."""
