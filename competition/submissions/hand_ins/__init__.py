"""Code and reports that teams hand in. They are stored, and never opened or run."""
