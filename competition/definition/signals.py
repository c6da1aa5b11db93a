"""What a definition needs of the submissions, whose app it can't import."""

from django.dispatch import Signal

# Each is sent with `competition`, in the sender's transaction.
split_in_use = Signal()  # a question: a receiver that returns True keeps the split from changing
split_replaced = Signal()
