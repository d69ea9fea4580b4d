"""Learning from the teacher's grades on one question, without the models, so that a web process can do it. A new
learner goes here, behind the protocol in `learner`. Only `svm` needs more than NumPy. Imports no other folder of `nlp`.
"""
