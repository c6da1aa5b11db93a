"""Running a competition: the dashboard, rescoring, cloning and deleting."""
