"""The stated limits on what comes in. Each lies well above real use."""

MEGABYTE = 1024 * 1024

#: Holds for the file as it arrives and for what it unpacks to.
MAX_FILE_BYTES = 50 * MEGABYTE
#: A longer answer is read whole, but left for the teacher instead of the models.
MAX_ANSWER_CHARS = 20_000
#: For one question.
MAX_ANSWERS = 200_000
#: Rows times columns. Empty cells cost a file almost nothing, so its size does not bound them.
MAX_CELLS = 10_000_000
