"""Files that organizers hand out beside the split: side tables, a codebook, a model answer."""
