"""Any file of a user's: its kind, what it is packed in, and the limits on opening it."""
