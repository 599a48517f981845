"""Reading messages from files as people save them."""
