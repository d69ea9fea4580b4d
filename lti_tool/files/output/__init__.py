"""Spreadsheets and CSV files going out, in which users' text stays text. Imports `formats`."""
