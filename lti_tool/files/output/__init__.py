"""Spreadsheets and CSV files going out, in which users' text stays text. A file of grades that a new LMS imports goes
beside `canvas_gradebook`. Imports `formats`, and not `reports`.
"""
