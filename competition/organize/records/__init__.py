"""A course's records: exporting them, and erasing a student from them."""
