"""A file for each row: an organizer's zip, the rows that name its files, and the students' zips."""
