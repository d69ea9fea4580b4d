"""The teacher's work on a question: its rubric, the board of groups, decisions and which of them wins, how marks add
up, the clash check, moves, undo and insights. It also holds the settings and examples that the engine is given.
Imports only `people`.
"""
