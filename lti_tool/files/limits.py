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
#: For all the questions of one file. A blank costs a file two bytes, and memory a few hundred.
MAX_FILE_ANSWERS = 1_000_000
#: Tags and entities in HTML, or values in JSON: enough for the most answers that a question may have.
MAX_PARTS = 6_000_000
#: Files in an archive.
MAX_MEMBERS = MAX_ANSWERS * 2
#: Pictures and files that an upload keeps. A group's are in the archive once, and kept for each member.
MAX_KEPT_BYTES = 4 * MAX_FILE_BYTES
#: An export's longer question is cut here, since every row of the output repeats it.
MAX_PROMPT_CHARS = 4_900
#: In one question's rubric. Each costs a pass of the models over the class.
MAX_ITEMS = 50
#: An item is one statement.
MAX_ITEM_CHARS = 1_000
#: As in Excel.
MAX_COLUMNS = 16_384
#: In a CSV, with those inside answers.
MAX_LINES = 3_000_000
