import csv
import io

from competition.core.templatetags.holdout import markdown
from competition.core.web import spreadsheet


def test_markdown_formats_but_runs_and_loads_nothing():
    html = markdown("**bold** <script>x</script> [a](javascript:x) ![b](http://elsewhere.test/b)")
    assert "<strong>bold</strong>" in html
    assert not any(part in html for part in ("<script", '"javascript:', "<img"))


def test_a_spreadsheet_keeps_text_as_text_and_numbers_as_numbers():
    written = spreadsheet(["=a", "b"], [["=1+1", -2.5], [" @cmd", "plain, text"]])
    assert list(csv.reader(io.StringIO(written.decode("utf-8-sig")))) == [
        ["'=a", "b"],
        ["'=1+1", "-2.5"],
        ["' @cmd", "plain, text"],
    ]


def test_text_is_quoted_and_stays_text_after_any_separator():
    written = spreadsheet(["a", "b"], [[1.5, "a;=2+2;"], [None, 'x\t"@y\n-z, well-known; no']])
    assert written.decode().split("\r\n") == [
        '"a","b"',
        '1.5,"a;\'=2+2;"',
        '"","x\t\'""@y\n\'-z, well-known; no"',
        "",
    ]
