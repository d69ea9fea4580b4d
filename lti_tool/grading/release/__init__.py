"""The teacher's and the student's side of a release: totals, the preview, freezing deliveries, the gradebook's column,
results, second looks and downloads. Imports `marking`, `sources` and `people`.
"""
