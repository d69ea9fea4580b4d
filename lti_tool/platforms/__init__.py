"""The LMSs that are registered: adding one, by hand or by invitation, the credentials for its own API, and the checks
that `groupgrade doctor` makes of it. Imports `runtime` and what lies below it.
"""
