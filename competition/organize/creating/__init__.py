"""The guided form: from a table to a competition that is ready to open."""
