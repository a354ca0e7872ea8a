"""What `live --lan` prints for a tablet to scan."""

import segno

from pitchwire.service.lan import print_invitation

DARK_HALVES = {"█": (0, 0), "▀": (0, 1), "▄": (1, 0), " ": (1, 1)}


def test_the_qr_code_is_the_link_with_its_token(capsys):
    print_invitation("http://127.0.0.1:8000/", "s3cret")
    sentence, *drawing = capsys.readouterr().out.splitlines()
    link = "http://127.0.0.1:8000/#token=s3cret"
    assert sentence.endswith(link)

    drawn = [tuple(DARK_HALVES[cell][half] for cell in line) for line in drawing for half in (0, 1)]
    expected = [*map(tuple, segno.make(link, micro=False).matrix_iter(border=2))]
    assert drawn[: len(expected)] == expected
