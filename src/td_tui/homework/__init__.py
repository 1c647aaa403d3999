"""Worksheets, students' answers, and marking them."""
