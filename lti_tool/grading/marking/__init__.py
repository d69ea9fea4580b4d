"""The teacher's work on a question: the board of groups, marks, decisions and which of them wins, the clash check,
moves, undo and insights. It also holds the settings and examples that the engine is given. Imports only `people`.
"""
