"""What the tool does, one folder to a subject, with no Flask.

Each folder imports only those after it in this list: `privacy`, `uploading`, `intake`, `launch`, `authoring`,
`suggesting`, `delivery`, `release`, `marking`, `sources`, `people`. All may import `platforms`, `jobs`, `runtime`,
`lms`, `files`, `db` and `nlp`.
"""
