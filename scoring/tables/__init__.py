"""From a file's bytes to a typed table, with a record of how it was read.

A file passes once through `opening`, which asks its format for a `Grid` of text. Predictions
leave there. A table goes on to `reading` (its rows and names) and `type_inference`.

Nothing is imported here, since the child process that opens a workbook has to start quickly.
"""
