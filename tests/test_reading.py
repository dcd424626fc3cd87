import gzip

import pandas as pd
import pytest

import xglkit as xk
from xglkit.data.cells import typed, unified
from xglkit.data.reading import read_cells

CLEAN = """\
amount,day,zip,note
1234.5,2021-03-14,01234,"one, two"
,2021-12-01,99999,None
-0.25,,00007,
"""
EXPECTED = pd.DataFrame(
    {
        "amount": [1234.5, None, -0.25],
        "day": pd.to_datetime(["2021-03-14", "2021-12-01", None]),
        "zip": ["01234", "99999", "00007"],
        "note": ["one, two", "None", None],
    }
)


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return typed(read_cells(path)).reset_index(drop=True)

    return read


def respelt(separator=",", **columns):
    cells = EXPECTED.astype({"day": str}).assign(**columns)
    return cells.to_csv(sep=separator, index=False)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "Sales report\n\n" + CLEAN,
        "Sales, 2021,,\n,,,\n" + CLEAN + ",,,\n\n",
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n,", "\n\n N/A , "),
        EXPECTED.to_csv(),
        respelt("\t"),
        respelt("|"),
        respelt(";", amount=["1.234,5", "", "-0,25"], day=["14.03.2021", "01.12.2021", ""]),
        respelt(amount=["$1,234.50", "?", "-$0.25"], day=["3/14/2021", "12/1/2021", "NA"]),
        respelt(amount=["1 234.5", "null", "\u22120.25"], day=["14/03/21", "01/12/21", ""]),
        respelt(day=["14 Mar 2021", "1 Dec 2021", ""]),
    ],
    ids=range(14),
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, content):
    pd.testing.assert_frame_equal(read(content), EXPECTED)


def test_gzip_and_line_breaks_in_quotes(read):
    table = read(gzip.compress(b'a,b\n"x\n\ny",1\n'), "data.csv.gz")
    assert table.to_dict("list") == {"a": ["x\n\ny"], "b": [1]}


def test_quotes_within_tab_separated_text_are_text(read):
    table = read('text\tlabel\n"Great" she said\ta\n5" nails\tb\n')
    assert table["text"].tolist() == ['"Great" she said', '5" nails']


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no rows"),
        ("a,b\n", "no rows"),
        ("a,a\n1,2\n", "two columns named 'a'"),
        ("a,b\n1,2\n1,2\n1,2,3\n", "Line 4 .* 3 cells"),
        ('a,b\n1,2\n"3,4\n5,6\n', "Line 3 .* stray quote"),
        ("a,b\né,1\n".encode("utf-16"), "not UTF-8"),
        ("a,b\n01/02/2024,1\n03/04/2024,2\n", "'01/02/2024' on line 2.*day or the month"),
        ('a,b\n"1,234",1\n5,2\n', "'1,234' on line 2.*decimal comma"),
        ("a,b\n" + "".join(f"{i},x\n" for i in range(40)) + "1O,x\n", "'1O' on line 42"),
    ],
)
def test_what_is_ambiguous_or_broken_is_named(read, content, cause):
    with pytest.raises(xk.InputError, match=cause):
        read(content)


def test_spellings_of_one_label_are_merged():
    assert unified(pd.Series(["spam", "Spam", "Spam", "NA"])).tolist() == [*["Spam"] * 3, "NA"]
