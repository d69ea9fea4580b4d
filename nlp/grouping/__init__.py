"""The learned metric between wordings, and the clusters, subclusters and summaries that come from it. Imports
`running` and `reading`.
"""
