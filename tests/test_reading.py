import gzip

import pandas as pd
import pytest

import xglkit as xk
from xglkit.io.parsing import Converter, typed
from xglkit.io.reading import read_cells
from xglkit.io.schema import guess_kinds
from xglkit.io.values import unified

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


def named(table):
    return table.drop(columns="Unnamed: 0", errors="ignore").reset_index(drop=True)


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return named(typed(read_cells(path)))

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
        respelt("\t").encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN + "1234.25,,,Total\n",
        CLEAN.replace("note\n", "note\nEUR,,,\n"),
        CLEAN.replace("1234.5", "１２３４.５"),
        CLEAN + CLEAN.splitlines()[0],
    ],
    ids=range(20),
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, content):
    pd.testing.assert_frame_equal(read(content), EXPECTED)


def test_a_firm_called_total_is_a_row(read):
    assert len(read("firm,staff\nAcme,5\nBolt,7\nTotal,900\n")) == 3


def test_numbers_keep_every_digit(read):
    table = read("a,b,c\n9007199254740993,0.1,1e400\n+3,.5,-inf\n4,1.,2E3\n")
    assert table["a"].tolist() == [9007199254740993, 3, 4]
    assert table["b"].tolist() == [0.1, 0.5, 1]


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
        ("Tickets\n\nbody\none\ntwo\n", "Line 1 .* may be a title"),
        ("a,b,c\nx,1,p\ny,2,q\nTotal,7,\n", "Line 4 .* totals"),
        ("a,b\n" + "".join(f"{i},x\n" for i in range(40)).replace("0", "kg", 1), "'kg' on line 2"),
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


def test_every_format_reads_as_the_clean_one(tmp_path):
    EXPECTED.to_excel(tmp_path / "a.xlsx", index=False, startrow=2)
    EXPECTED.to_excel(tmp_path / "indexed.XLSX", engine="openpyxl")
    EXPECTED.to_parquet(tmp_path / "a.parquet")
    EXPECTED.astype({"zip": "category"}).set_index("amount").to_parquet(tmp_path / "indexed.pq")
    EXPECTED.to_json(tmp_path / "a.jsonl.gz", orient="records", lines=True, date_format="iso")
    for path in tmp_path.iterdir():
        pd.testing.assert_frame_equal(named(typed(read_cells(path))), EXPECTED)


def test_json_lines_may_lack_keys_nest_values_and_cut_an_emoji(read):
    table = read('\ufeff{"a": 1, "b": ["x"]}\r\n\n{"b": "hi \\ud83d\u2028there"}\n', "a.jsonl")
    assert table.fillna(0).to_dict("list") == {"a": [1, 0], "b": ["x", "hi ?\u2028there"]}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", "a,b\n1,2\n", "as an Excel workbook"),
        ("a.xls", "", "Save .* as .xlsx"),
        ("a.parquet", "a,b\n1,2\n", "as Parquet"),
        ("a.jsonl", '{"a": 1}\n{"a": \n', "Line 2 .* not a JSON object"),
        ("a.json", '[{"a": 1}, 2]', "Item 2 .* not a JSON object"),
    ],
)
def test_a_file_that_is_not_what_its_name_says_is_named(read, name, content, cause):
    with pytest.raises(xk.InputError, match=cause):
        read(content, name)


def test_columns_that_would_mislead_a_model_are_flagged():
    n = range(40)
    columns = {
        "ticket_id": [str(7 * i % 41) for i in n],
        "position": [str(i + 5) for i in n],
        "email": [f"u{i}@example.org" for i in n],
        "Label": ["a", "b"] * 20,
        "country": ["NL"] * 40,
        "typo": [*map(str, range(0, 78, 2)), "1O"],
        "amount": [str(i * i) for i in n],
        "day": [f"2024-01-{i % 28 + 1:02}" for i in n],
        "queue": ["north", "south"] * 20,
        "body": [f"please look at my order number {i} today" for i in n],
    }
    guesses = guess_kinds(Converter(pd.DataFrame(columns)))
    kinds = [guess.kind for guess in guesses.values()]
    assert kinds == [*["ignore"] * 6, "number", "date", "category", "text"]
    assert [name for name in guesses if " id" in guesses[name].note] == list(columns)[:3]
    assert "'1O' on line 39" in guesses["typo"].note


@pytest.mark.parametrize(("kind", "good"), [("number", "1.5"), ("date", "2024-01-31")])
def test_a_cell_that_does_not_fit_a_chosen_type_is_named(kind, good):
    converter = Converter(pd.DataFrame({"a": [good] * 30 + ["soon", good]}))
    with pytest.raises(xk.InputError, match=f"'soon' on line 30, column 'a', is not a {kind}"):
        converter.convert("a", kind)


def test_one_column_of_texts_is_not_cut_at_their_punctuation(read):
    texts = ["hello", "yes; and no", "one, two", "a | b", "fine", "ok; bye", "thanks"]
    assert read(pd.DataFrame({"text": texts}).to_csv(index=False))["text"].tolist() == texts
    assert read("\n".join(["text", *texts]))["text"].tolist() == texts
    assert read("text\nthe app crashed; please help").shape == (1, 1)


def test_a_cover_sheet_is_passed_over(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="openpyxl") as book:
        pd.DataFrame({"About": ["Sales of 2021"]}).to_excel(book, sheet_name="Cover", index=False)
        EXPECTED.to_excel(book, sheet_name="Sales", index=False)
    assert list(read_cells(tmp_path / "a.xlsx")) == list(EXPECTED)
