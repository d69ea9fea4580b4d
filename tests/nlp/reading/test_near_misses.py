"""What is never a sure pass, and what is never a fail. The keys and answers are model-written."""

from random import Random

import pytest

from nlp import Answer, Options, Question, wording_of
from nlp.guide import Guide

KEYS = {
    "en": [
        "cysteine",
        "the Bill of Rights",
        "The enzyme turns starch into maltose.",
        "The current falls to 2 mA.",
        "3x^2 + 1",
        "(0,1]",
        "a == b",
        "print(xs[-1])",
        "AaBb",
        "5 mW",
        "-273.15 °C",
        "x ≤ 10",
        "mass × speed",
        "NaHCO3",
        "1787",
    ],
    "it": [
        "solfato",
        "l'acido è più debole",
        "Poiché p<0,05 si rifiuta l'ipotesi nulla.",
        "9,81 m/s²",
        "2 × 3 µm",
        "while i < n: i += 1",
        'la "prima" fase - profase',
    ],
}
EVERY_KEY = [(language, key) for language, keys in KEYS.items() for key in keys]
CHARACTERS = "aeinstxAMè012+-=<^()[],.!/ "
TYPOGRAPHY = [
    *(("-", dash) for dash in "–—−‐－"),
    *(("-", "- "), (" ", "\u00a0"), (" ", "  "), (" ", ""), (" ", "\u3000"), ("=", " = "), ("+", "＋"), ("1", "１")),
    *(("'", "’"), ("'", "´"), ('"', "”"), ('"', "'"), ("(", "（"), ("fi", "ﬁ"), ("è", "e'"), ("é", "e\u0301")),
    *(("µ", "μ"), ("×", "x"), ("×", "*"), ("×", "·"), ("≤", "<="), ("°C", "℃"), ("°", "º"), ("²", "^2"), ("^2", "²")),
]
PASS, FAIL = 1, 0
SCORES = {PASS: 1.0, FAIL: 0.0}
# Whatever the models think, these leave the verdict to the rule alone.
EAGER_TO_PASS = Options(pipeline="passfail", fail_below=0, pass_above=0.001)
EAGER_TO_FAIL = Options(pipeline="passfail", fail_below=0.99, pass_above=0.999)


def suggestions(engine, question, texts, options=EAGER_TO_PASS, graded=()):
    results = engine.analyse(question, [*map(Answer, texts), *graded], options).results
    return {text: result.suggestion for text, result in zip(texts, results, strict=False)}


def one_character_from(key, random, count):
    """Return texts with one character inserted, deleted, replaced, swapped or in its other case."""
    changed = []
    for _ in range(count):
        at = random.randrange(len(key))
        before, own, after = key[:at], key[at], key[at + 1 :]
        new = random.choice(CHARACTERS)
        changed += [before + new + own + after, before + after, before + new + after]
        changed += [before + after[:1] + own + after[1:], before + own.swapcase() + after]
    return [text for text in changed if wording_of(text) != wording_of(key)]


@pytest.mark.parametrize(("language", "key"), EVERY_KEY)
def test_one_character_from_the_key_is_no_sure_pass(shared_engine, language, key):
    changed = one_character_from(key, Random(key), 2)
    said = suggestions(shared_engine, Question(key=(key,), language=language), [key, *changed])
    assert [text for text in said if said[text] == "pass"] == [key]


@pytest.mark.parametrize(("language", "text"), EVERY_KEY)
def test_one_character_from_a_graded_wording_gets_no_sure_verdict(shared_engine, language, text):
    changed = [one for one in one_character_from(text, Random(text), 8) if wording_of(one)]
    guide = shared_engine.analyse(Question(language=language), [Answer(one) for one in (text, *changed)]).guide
    guide = Guide.from_bytes(guide.to_bytes())
    for mark, options, verdict in ((PASS, EAGER_TO_PASS, "pass"), (FAIL, EAGER_TO_FAIL, "fail")):
        hints = guide.advise({wording_of(text): mark}, SCORES, options).hints
        assert [wording for wording in hints if hints[wording].suggestion == verdict] == [wording_of(text)]


@pytest.mark.parametrize(("language", "key"), EVERY_KEY)
def test_other_typography_in_the_answer_or_the_key_is_no_fail(shared_engine, language, key):
    retyped = [key.replace(old, new) for old, new in TYPOGRAPHY if old in key]
    for entry in (key, Random(key).choice(retyped or [key])):
        said = suggestions(shared_engine, Question(key=(entry,), language=language), [key, *retyped], EAGER_TO_FAIL)
        assert "fail" not in said.values()


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("cysteine", "cystine"),
        ("meiosis", "miosis"),
        ("meiosis", "mitosis"),
        ("insulin", "inulin"),
        ("DNA", "RNA"),
        ("a == b", "a = b"),
        ("3x^2", "3^x2"),
        ("x^(n+1)", "(x^n)+1"),
        ("distance / time", "time / distance"),
        ("(0,1]", "[0,1]"),
        ("Tt", "TT"),
        ("bb", "BB"),
        ("5 mW", "5 MW"),
        ("2 mmol", "2 Mmol"),
        ("C", "C++"),
    ],
)
def test_a_near_miss_waits_also_inside_a_sentence(shared_engine, right, wrong):
    good = f"I think that it is {right}"
    bad = [wrong, f"It must be {wrong}, I think.", f"I think that it is {wrong}"]
    by_key = suggestions(shared_engine, Question(key=(right,)), [good, *bad])
    assert by_key == {good: "pass"} | dict.fromkeys(bad, "unsure")
    by_grade = suggestions(shared_engine, Question(), [good, *bad], graded=[Answer(f"The answer is {right}.", 1)])
    assert by_grade == by_key


@pytest.mark.parametrize(
    ("key", "text", "said"),
    [("egg, larva, pupa", "egg, pupa, larva", "unsure"), ("sodium and chlorine", "chlorine and sodium", "pass")],
)
def test_another_order_waits_where_order_may_matter(shared_engine, key, text, said):
    assert suggestions(shared_engine, Question(key=(key,)), [text]) == {text: said}


def test_a_near_miss_passes_once_it_is_graded(shared_engine):
    texts = ["capitalizm", "Capitalizm.", "capitalisn"]
    said = suggestions(shared_engine, Question(key=("capitalism",)), texts, Options(), [Answer("capitalizm", 1)])
    assert list(said.values()) == ["pass", "pass", "unsure"]


@pytest.mark.parametrize("key", ["-7", "–7", "－7"])
def test_any_minus_is_a_minus(shared_engine, key):
    texts = ["-7", "–7", "－7", "- 7", "it is – 7", "7"]
    said = suggestions(shared_engine, Question("Solve x + 9 = 2.", (key,)), texts, Options())
    assert list(said.values()) == ["pass", "pass", "pass", "unsure", "unsure", "fail"]


def test_the_keys_formula_with_other_symbols_is_not_even_likely(shared_engine):
    results = shared_engine.analyse(Question(key=("Tt",)), [Answer("Tt"), Answer("TT"), Answer("tt")]).results
    assert [result.p_pass > 0.5 for result in results] == [True, False, False]


@pytest.mark.parametrize(("key", "text"), [("x > 2", "2 < x"), ("5 km", "5000 m"), ("5 mm", "0.005 m")])
def test_the_same_thing_in_other_symbols_is_no_fail(shared_engine, key, text):
    assert suggestions(shared_engine, Question(key=(key,)), [text], Options())[text] != "fail"


def test_a_programs_grade_does_not_pass_another_indentation(shared_engine):
    inside, outside = (f"for x in xs:\n    t += x\n{indent}print(t)" for indent in ("    ", ""))
    assert suggestions(shared_engine, Question(), [outside], graded=[Answer(inside, 1)]) == {outside: "unsure"}


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize(("key", "lookalike"), [("insulin", "inulin"), ("sulfate", "sulfite"), ("Tt", "TT")])
def test_a_lookalike_is_not_in_the_keys_subcluster(shared_engine, key, lookalike, late):
    others = ["iron", "water", "the liver", "a red cell", "no idea", "sunlight", "bones", "two lungs"]
    settled = [Answer(text, group=(1, 1 + (text != key)) if late else None) for text in (key, *others)]
    answers = [Answer(lookalike), *settled]
    wrong, right, *_ = shared_engine.analyse(Question(key=(key,)), answers, Options(clusters=2)).results
    assert (wrong.cluster, wrong.subcluster) != (right.cluster, right.subcluster)
