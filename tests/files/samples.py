"""Exports of a real Moodle 4.5 with made-up people, and Canvas reports written after its documented layouts."""

import csv
import io
from pathlib import Path

MOODLE = Path(__file__).with_name("moodle")

CLASSIC = """\
name,id,sis_id,section,section_id,submitted,attempt,11: Why?,2.0,12: Why?,1.0,"13: Name one,
or two",1.0,n correct,n incorrect,score
Ann,1001,a1,A,7,2027-01-02 09:00:00 UTC,2,"x<y
always",0.0,,,,0.0,0,2,0.0
Ann,1002,a2,A,7,2027-01-02 08:30:00 UTC,1,perché,0.0,007,1.0,,,1,1,1.0
Ann,1001,a1,A,7,2027-01-02 08:00:00 UTC,1,old,0.0,,,older,0.0,0,2,0.0
"""
NEW = """\
Name,ID,SISID,SectionIDs,SectionNames,SectionSISIDs,Submitted,ElapsedTime,Attempt,\
ItemID,ItemType,Pick one,EarnedPoints,Status,ItemID,ItemType,Answer,EarnedPoints,Status,\
NumberOfCorrect,NumberOfIncorrect,NoResponse,PointsPossible,OverallScore
Ann,1001,,7,A,,2027-01-02 09:00:00 UTC,25:23:18,1,5,choice,B,1.0,Graded,6,essay,"<p>x<sup>2</sup> &lt; 4</p>
<p>so&nbsp;yes</p>",,NotGraded,1,0,0,3,1
Bo,1002,,7,A,,2027-01-02 09:00:00 UTC,00:03:18,1,5,choice,A,0.0,Graded,6,essay,,,NotGraded,0,1,1,3,0
Cy,1003,,7,A,,2027-01-02 09:00:00 UTC,00:03:18,1,5,choice,A,0.0,Graded,,,,,,0,1,0,1,0
"""
GOOGLE_FORM = """\
Timestamp,Username,Total score,Your full name,"Why, in short, does ice float?",\
"Why, in short, does ice float? [Score]","Why, in short, does ice float? [Feedback]",Shift,Define an isotope
2027/01/03 9:01:10 AM CET,s1@example.com,0.00 / 2,Ann A,"Less dense, so it floats",-- / 1,,B,Other mass
2027/01/03 9:02:10 AM CET,s2@example.com,0.00 / 2,Bo B,Air,-- / 1,,A,
2027/01/03 1:00:00 PM CET,S1@example.com,0.00 / 2,Ann A,Perché è più leggero,-- / 1,,B,Answer
"""


def canvas_page(body):
    """A text entry in Canvas's archive, after `app/views/assignments/text_entry_page.html.erb`."""
    return f"<html><head><title>Lab: Ann</title></head>\n<body>\n<h1>Lab: Ann</h1>\n<div>{body}</div></body></html>"


def sample(name):
    return (MOODLE / name).read_bytes()


def rows_of(data, **dialect):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""), **dialect))


def saved(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def attached(name):
    """A made-up export with pictures, files or a cloze question."""
    return (MOODLE.with_name("attached") / name).read_bytes()
