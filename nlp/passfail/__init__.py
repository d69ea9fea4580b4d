"""The pass/fail pipeline's start: the features of Menini et al. (2019), and the shipped SVM that reads them. Learning
from the teacher's grades is in nlp.learning.svm.
"""
