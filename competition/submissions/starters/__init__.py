"""Code that a student runs as it is: it fetches the data, fits a model and submits."""
