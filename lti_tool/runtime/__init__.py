"""What every process of the tool shares: the `Tool` with its database, queue and LMS connections, the secret, the
signing keys, the rate limit, and the checks on typed values. It knows nothing of grading, and imports only `lms`
and `db`.
"""
