import pytest

from swaymap.wording import counted


@pytest.mark.parametrize(
    ("plural", "singular"),
    [
        ("links", "link"),
        ("people", "person"),
        ("entities", "entity"),
        ("ties are", "tie is"),
        ("names differ", "name differs"),
        ("aliases that match nobody", "alias that matches nobody"),
        ("short names that fit several people", "short name that fits several people"),
        ("links between documents that share an author", "link between documents that share an author"),
        ("likes and follows that were taken back", "like or follow that was taken back"),
        ("other files and sheets, not read: notes.txt", "other file or sheet, not read: notes.txt"),
        ("of those, kept as a mention", "of those, kept as a mention"),
    ],
)
def test_words_agree_with_their_count(plural, singular):
    assert [counted(count, plural) for count in (0, 1, 1001)] == [f"0 {plural}", f"1 {singular}", f"1,001 {plural}"]
