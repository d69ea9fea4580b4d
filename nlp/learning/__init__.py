"""Learning from the teacher's grades on one question, with NumPy alone, so that a web process can do it. A new scorer
that learns from her goes here. Imports no other folder of `nlp`.
"""
