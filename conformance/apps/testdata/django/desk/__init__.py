"""A help desk that is nothing but Django's admin."""
