"""Marks as files for Canvas, Moodle, Blackboard and Brightspace, and the whole course's gradebook.

How points are worked out is known here only through `mark_sheet.Item`.
"""
