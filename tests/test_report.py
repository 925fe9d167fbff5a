import pytest

from earmark.errors import InputError
from earmark.research.report import (
    INK,
    Bullets,
    Folded,
    Plot,
    Section,
    Table,
    Transcript,
    render,
    with_interval,
    write_report,
)

MARKUP = "<script>$x^$ & {{ 7 * 7 }}</script>"


def page(words):
    def draw(axes):
        axes.plot([1, 2], [3, 4], label=words)
        axes.legend()

    table = Table(words, [words, "SR"], [[words, with_interval(0.5, (0.25, 0.75))]], words)
    blocks = [words, table, Plot(words, draw), Bullets([words]), Transcript([(words, words)])]
    return render(words, words, [Section(words, [*blocks, Folded(words, blocks)])])


def test_every_string_stays_text():
    html = page(MARKUP)
    assert "<script" not in html
    assert html.count("&lt;script&gt;$x^$ &amp; {{ 7 * 7 }}") == page("Zebra").count("Zebra")


def test_a_page_is_repeatable_and_its_plots_take_the_colour_of_the_text():
    html = page("Zebra")
    assert html == page("Zebra")
    assert "currentColor" in html
    assert INK not in html
    assert "0.500 <small>0.250 to 0.750</small>" in html


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(InputError, match=r"Cannot write .*taken"):
        write_report(tmp_path / "taken", "Title", "Lead", [])
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]
