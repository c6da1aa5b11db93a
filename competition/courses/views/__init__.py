"""Pages for accounts, joining and running a course."""
