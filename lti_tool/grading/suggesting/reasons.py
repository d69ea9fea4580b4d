"""Why a suggestion is unsure. Each is stored in English, and translated when a page shows it."""

from lti_tool.messages import N_

UNREADABLE = N_("The tool cannot read it: it has a picture or a file, or is too long.")
UNTAUGHT = N_("There is no accepted answer and no grade to compare it with yet.")
NO_MARK = N_("None of your marks is worth what it seems to deserve.")
SAME_WORTH = N_("Several of your marks have the same points, and it resembles none of their answers enough.")
BETWEEN_THRESHOLDS = N_("Its chance of a pass lies between the two thresholds.")
BETWEEN_LEVELS = N_("It could be at more than one level.")
PERHAPS_SAID = N_("The passage is close to the statement, but not clearly the same.")
PERHAPS_MEANT = N_("Nothing in it clearly says this, but the passage may mean it.")
FEW_DECISIONS = N_("The tool has seen too few of your decisions on this to be sure.")
DISPUTED = N_("The same wording has been given different marks.")
DISTRUSTED = N_("The audit found too many wrong, and this is among the less certain.")

#: The engine's own, which knows no catalogue.
OF_THE_ENGINE = (
    N_("It differs in a detail from the key or from a passed answer."),
    N_("It differs only slightly from the key or from a graded answer."),
    N_("A word in it may change its meaning."),
    N_("More than one mark could fit it."),
    N_("It is very like the key, but differs in a word or a symbol."),
    N_("The key alone is not enough to pass an answer of this kind."),
    N_("The key alone is not enough to fail an answer of this kind."),
    N_("It may contradict the key."),
    N_("It has the opposite of a word in the key."),
    N_("It has another number than the key."),
    N_("It may have another unit than the key."),
    N_("It has the key's words in other roles."),
    N_("It offers more than one answer."),
    N_("It lacks a term of the key."),
    N_("It only lists terms."),
    N_("It only repeats the question."),
    N_("It was too long to read in full."),
    N_("A word in it may be a misspelling or another term."),
    N_("It drops a denial of the key."),
    N_("It may be only part of the key."),
    N_("It lacks a term of the key."),
    N_("It takes both sides."),
    N_("It resembles the key but may not imply it."),
    N_("Its number may be the key's, rounded or in another unit."),
    N_("It may be comparing both sides."),
    N_("It may agree with another entry of the key."),
    N_("It may be right in other words."),
    N_("The passage seems to say the opposite, or gives another number."),
    N_("The passage resembles the statement, but may not say all of it."),
)
