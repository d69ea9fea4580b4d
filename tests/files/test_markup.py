import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lti_tool.markup import text_of_html


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("", ""),
        ("<p> &nbsp;<br></p>", ""),
        ("<p>p&lt;0.05 &amp; n&gt;30, perch&eacute;</p>", "p<0.05 & n>30, perché"),
        ("x<y", "x<y"),
        ("a<b and b>c", "a<b and b>c"),
        ("<p>one\n  line</p><p>two<br/>three</p>", "one line\ntwo\nthree"),
        ('<b>bo</b>ld <span style="color: red">and</span> <i>more</i>', "bold and more"),
        ("<ul><li>one<li><p>two</p></ul><ol><li>a</li><li>b</li></ol>", "• one\n• two\n1. a\n2. b"),
        ("10<sup>-2</sup> H<sub>2</sub>O x<sup>a+b</sup>c y<sub>i</sub><sup></sup>", "10⁻² H₂O x^(a+b)c y_(i)"),
        ("it is <s>not</s> so", "it is ~~not~~ so"),
        ("<table><tr><td>1</td><td>2</td></tr><tr><td>3</td></tr></table>", "1 | 2\n3"),
        ("<pre>if a:\n    b</pre>", "if a:\n    b"),
        ('<img src="/files/cell.png?x=1"><img alt="LaTeX: x^2" src="e">', "[img: cell.png][img: LaTeX: x^2]"),
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "frac(1 2 )"),
        ("<meta charset=latin1><style>p{}</style><script>a</script><!-- b -->è", "è"),
        pytest.param("<b>" * 5000 + "deep" + "</i>" * 5000 + " end", "deep end", id="deep"),
        pytest.param("<p>è &lt; <b>é</b></p>" * 2000, "\n".join(["è < é"] * 2000), id="long"),
    ],
)
def test_the_text_is_what_a_reader_sees(source, text):
    assert text_of_html(source) == text


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufeff")))
def test_escaped_text_comes_back_whole(text):
    assert text_of_html(f"<p>{html.escape(text)}</p>") == " ".join(text.split())
