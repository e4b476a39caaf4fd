import io

import pytest

from graph_store.text import decode_lines, decode_text

TABLE = "time,place\n0:00,hall\n1:25,{}\n"


@pytest.mark.parametrize("name", ["Büro", "é", "Ã©", "台所", "🙂", "~{ab~}", "# coding: cp1251 é"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_never_misread(name, encoding):
    assert decode_text(TABLE.format(name).encode(encoding)) == TABLE.format(name)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((name, "cp1252") for name in ("café", "Küche", "baño", "caffè", "Kim’s office")),
        ("pokój gościnny", "cp1250"),
        ("кухня", "cp1251"),
        ("会議室", "shift_jis"),
    ],
)
def test_one_name_shows_a_legacy_code_page(name, encoding):
    assert decode_text(TABLE.format(name).encode(encoding)) == TABLE.format(name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_long_file_is_read_by_lines(encoding):
    lines = [f"{number}\t台所 é" for number in range(200_000)]
    assert list(decode_lines(io.BytesIO("\r\n".join(lines).encode(encoding)))) == lines
