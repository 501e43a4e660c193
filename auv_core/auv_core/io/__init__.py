"""Reading users' files as people save them."""
