"""Files as people have them: read as meant, followed through edits, and given back whole."""

import io
import json
import os
import pickle
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path, PureWindowsPath

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import make_texts
from openpyxl.chart import BarChart, Reference
from PIL import Image

import xglkit as xk
from xglkit.cli import main
from xglkit.data.text.words import words
from xglkit.storage.journal import uri


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(text, name="data.csv", encoding="utf-8"):
    Path(name).write_text(text, encoding)
    return name


def rows(header, *lines, times=1):
    return "\n".join([header, *lines * times]) + "\n"


def pool(text, **options):
    return xk.open(write(text), embed=False, **options).state.data.X


def predicted(name, model="data.csv.xglkit", *options):
    Path("out.jsonl").unlink(missing_ok=True)
    assert main(["predict", model, name, "--trust", "--out", "out.jsonl", *options]) == 0
    return pd.read_json("out.jsonl", lines=True, dtype=False).label.tolist()


def workbook(name, *lines, merged=(), **formats):
    book = openpyxl.Workbook()
    for line in lines:
        book.active.append(line)
    for cell, code in formats.items():
        book.active[cell].number_format = code
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(name)
    return name


def rezip(name, change):
    source = zipfile.ZipFile(io.BytesIO(Path(name).read_bytes()))
    with zipfile.ZipFile(name, "w") as target:
        for part in source.namelist():
            target.writestr(part, change(source.read(part).decode()))


@pytest.mark.parametrize(
    ("taught", "new", "expected"),
    [
        (rows("a;b;y", "8.500;2,5;high", "950;2,5;low", "900;1,5;low"), "a;b\n8.500;2\n", "high"),
        (
            rows("a,b,y", '"306,778",0.5,high', "2,0.5,low", "3,1.5,low"),
            'a,b\n"300,200",1\n',
            "high",
        ),
        (rows("a,y", "25/01/2024,early", "25/03/2024,late"), "a\n03/01/2024\n", "early"),
        (rows("a,y", "01/25/2024,early", "03/10/2024,late"), "a\n03/01/2024\n", "late"),
        (rows("a,y", "95%,high", "5%,low"), "a\n0.9\n", "high"),
        (rows("a,y", "0.95,high", "0.05,low"), "a\n2%\n", "low"),
        (rows("a,y", "01234,north", "56789,south", "56789,south"), "a\n1234\n", "north"),
    ],
)
def test_a_new_file_is_read_as_the_taught_one_was(taught, new, expected):
    header, *lines = taught.splitlines()
    session = xk.open(write(rows(header, *lines, times=3)), label="y")
    xk.export(session, "out")
    write(new, "new.csv")
    assert predicted("new.csv") == predicted("new.csv", "out/model.pkl") == [expected]


def test_a_workbook_shows_percentages_and_codes_as_a_csv_file_does():
    file = workbook("a.xlsx", ["p", "zip"], [0.07, 1234], [1.5, 7], A2="0%", A3="0.0%", B2="00000")
    assert xk.Project(file).file.cells.to_numpy().tolist() == [["7%", "01234"], ["150%", "7"]]


def test_the_model_file_takes_its_own_file_as_pandas_reads_it():
    rng, n = np.random.default_rng(0), 200
    flag, zips, day = rng.random(n) < 0.5, rng.integers(60, size=n), rng.integers(300, size=n)
    table = pd.DataFrame(
        {
            "member": np.where(flag, "TRUE", "FALSE"),
            "zip": [f"{each * 150:05}" for each in zips],
            "day": (pd.Timestamp("2024") + pd.to_timedelta(day, "D")).strftime("%d/%m/%Y"),
            "share": [f"{each}%" for each in rng.integers(100, size=n)],
            "cover": rng.choice(["None", "full"], n),
            "y": np.where(flag * 1 + zips % 2 + (day > 150) > 1, "yes", "no"),
        }
    )
    table.to_csv("data.csv", index=False)
    session = xk.open("data.csv", label="y")
    model = pickle.loads(xk.export(session, "out")[2].read_bytes())
    assert np.allclose(model.predict_proba(pd.read_csv("data.csv")), session.state.probabilities)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a;b\n950;x\n1.200;y\n12.500;x\n", [950, 1200, 12500]),
        ("a,b\n950,x\n1.200,y\n12.500,x\n", [950, 1.2, 12.5]),
        ("a,b\n(21.50),x\n$3.00,y\n", [-21.5, 3]),
        ("a,b\n31,x\nunknown,y\n45,x\n", [31, np.nan, 45]),
        ("a,b\n15-Mar-55,x\n02-Jan-04,y\n", pd.to_datetime(["1955-03-15", "2004-01-02"])),
        (
            "a,b\n13/01/2024 09:30,x\n14/01/2024,y\n",
            pd.to_datetime(["2024-01-13 09:30", "2024-01-14 00:00"]),
        ),
        ("a,b\n+447986556180,x\n+447986556181,y\n", ["+447986556180", "+447986556181"]),
        ("start_date,b\n45292,x\n45300,y\n", pd.to_datetime(["2024-01-01", "2024-01-09"])),
    ],
)
def test_a_cell_is_read_as_it_was_meant(text, expected):
    found = pool(text).iloc[:, 0]
    pd.testing.assert_series_equal(found, pd.Series(expected), check_dtype=False, check_names=False)


def test_an_ambiguous_column_is_asked_about_and_the_answer_is_kept():
    write(rows("a,b", "01/02/2024,x", "03/04/2024,y"))
    assert "--type 'a=day-first'" in xk.Project("data.csv").guesses["a"].note
    xk.open("data.csv", types={"a": "month-first"})
    assert xk.open("data.csv").state.data.X.a.dt.month.tolist() == [1, 3]


def test_a_windows_file_is_read_and_its_encoding_can_be_named(caplog):
    text = rows("city,n", "São Paulo,1", "München,2", "Montréal,3")
    assert xk.open(write(text, encoding="cp1252")).state.data.X.city[1] == "München"
    assert "--encoding" in caplog.text
    xk.open(write(text, "mac.csv", "mac_roman"), encoding="mac_roman")
    assert xk.open("mac.csv").state.data.X.city[1] == "München"
    assert xk.open(write(text, "mac.csv")).state.data.X.city[1] == "München"


def test_the_sheet_is_named_and_can_be_chosen(capsys):
    with pd.ExcelWriter("a.xlsx") as book:
        pd.DataFrame({"x": [1, 9] * 6, "y": [*"ab"] * 6}).to_excel(
            book, sheet_name="Data", index=False
        )
        pd.DataFrame({"code": [3, 4] * 50}).to_excel(book, sheet_name="Lookup", index=False)
    assert xk.Project("a.xlsx").notes == ["The sheet is 'Data'. --sheet chooses another: 'Lookup'."]
    assert len(xk.Project("a.xlsx", sheet="lookup").file.cells) == 100
    with pytest.raises(xk.InputError, match="Lookup"):
        xk.open("a.xlsx", label="y", sheet="Other")
    xk.open("a.xlsx", label="y")
    assert predicted("a.xlsx", "a.xlsx.xglkit") == [*"ab"] * 6
    assert "The sheet is 'Data'" in capsys.readouterr().err


def test_columns_that_give_the_answer_away_are_left_out():
    y = np.array(["spam", "ham"] * 20)
    columns = {
        "label_first_pass": [*"aab", "c"] * 10,
        "is_spam": [0, 0, 0, 1] * 10,
        "code": y == "ham",
    }
    pd.DataFrame(columns | {"size": [1, 2, 2, 1] * 10, "kind": y}).to_csv("a.csv", index=False)
    guesses = xk.Project("a.csv", label="kind").guesses
    assert [each.kind for each in guesses.values()] == [*["ignore"] * 3, "number", "label"]
    assert all(guesses[name].note for name in columns)
    assert list(xk.Project("a.csv").open({"kind": "label"}).state.data.kinds) == ["size"]


def test_a_full_stop_makes_no_new_class():
    session = xk.open(write(rows("a,y", "1,spam", "2,spam.", "7,ham")), label="y")
    assert session.state.classes == ("ham", "spam")


def test_no_row_vanishes():
    texts = [f"review {i}" for i in range(40)]
    texts[4], texts[31] = '"never again', 'a full 15"'
    file = write(rows("text\tmood", *(f"{text}\tbad" for text in texts)), "a.tsv")
    assert xk.Project(file).file.cells.text.tolist() == texts
    assert len(pool(rows("a,b,c,d", "x,1,0,a", "y,2,0,b", "Total,50,0,b"))) == 3


def test_merged_cells_odd_styles_and_strict_xml_are_read():
    lines = [["size", None, "kind"], [1, 2, "a_x000D_b"], [3, 4, None]]
    file = workbook("a.xlsx", *lines, merged=["A1:B1", "C2:C3"])

    def strict(xml):
        old, new = "schemas.openxmlformats.org/", "purl.oclc.org/ooxml/"
        for name in ("spreadsheetml/2006/main", "officeDocument/2006/relationships"):
            xml = xml.replace(old + name, new + name.replace("2006/", ""))
        return xml.replace("<fill><patternFill /></fill>", "<fill/>").replace("_x005F", "")

    rezip(file, strict)
    expected = {"size": ["1", "3"], "size 2": ["2", "4"], "kind": ["a\rb"] * 2}
    assert xk.Project(file).file.cells.to_dict("list") == expected


def test_the_exports_of_doccano_and_label_studio_are_read():
    X, y = make_texts(12)
    chosen = [[str(label)] if i < 6 else [] for i, label in enumerate(y)]
    doccano = [{"text": text, "cats": each} for text, each in zip(X, chosen, strict=True)]
    results = ([{"from_name": "cats", "value": {"choices": each}}] * len(each) for each in chosen)
    studio = [
        {"data": {"text": t}, "annotations": [{"result": r}]}
        for t, r in zip(X, results, strict=True)
    ]
    for file in (
        write("\n".join(map(json.dumps, doccano)), "a.jsonl"),
        write(json.dumps(studio), "b.json"),
    ):
        session = xk.open(file, label="cats", embed=False)
        assert session.labels == dict(enumerate(y[:6]))
        assert session.state.data.kinds == {"text": "text"}
    doccano[2]["cats"] = ["billing", "technical"]
    with pytest.raises(xk.InputError, match=r"Row 3 .* several labels"):
        xk.open(write(json.dumps(doccano), "c.json"), label="cats")


@pytest.mark.parametrize(
    ("dtype", "bright"), [("float32", 3000), ("float32", 0.9), ("uint16", 240), ("uint16", 4000)]
)
def test_images_of_more_than_8_bits_keep_their_contrast(dtype, bright):
    Path("scans").mkdir()
    for i in range(2):
        Image.fromarray((np.eye(8) * bright / (i + 1)).astype(dtype)).save(f"scans/{i}.tif")
    X = xk.open("scans").state.data.X
    assert X[0].max() >= 128
    assert X[1].max() == pytest.approx(X[0].max() / 2, abs=1)


def test_all_broken_images_are_named_and_the_others_read():
    Path("photos").mkdir()
    for name, kind in {"a.jfif": "JPEG", "b.AVIF": "AVIF"}.items():
        Image.new("L", (16, 16), 100).save(f"photos/{name}", kind)
    for name in ("c.png", "d.HEIC", "e.txt"):
        write("no image", f"photos/{name}")
    project = xk.Project("photos")
    assert project.file.images.names == ["a.jfif", "b.AVIF"]
    assert [note.partition(": ")[2] for note in project.notes[:2]] == ["c.png, d.HEIC.", "e.txt."]


MAIL = rows(
    "id,body,kind", "1,cheap pills,spam", "2,lunch at noon,ham", "3,cheep watches,", "4,hi mum,"
)


def mail(text=MAIL, **options):
    return xk.open(write(text), label="kind", text="body", embed=False, **options)


def test_with_an_id_a_row_keeps_its_answer_through_an_edit():
    mail(id="id").tell(xk.Label(2, "spam"))
    assert mail(MAIL.replace("cheep", "cheap")).labels[2] == "spam"
    with pytest.raises(xk.InputError, match="line 5 has '3'"):
        mail(MAIL.replace("4,", "3,"))


def test_answers_whose_rows_are_gone_are_listed_with_the_row(caplog):
    mail().tell(xk.Label(2, "spam"))
    session = mail(MAIL.replace("3,cheep watches,\n", ""))
    assert session.labels == {0: "spam", 1: "ham"}
    assert session.set_aside == [("cheep watches", "Row is spam")]
    assert "0 rows new or edited, and 1 gone" in caplog.text
    assert "cheep watches" in xk.export(session, "out")[-1].read_text()
    xk.export(mail(), "out")
    assert not Path("out/set-aside.csv").exists()


def test_answers_outlast_a_save_by_excel():
    before = rows(
        "zip,x,at,ok",
        "01234,0.123456789012,2024-01-13 09:30:15,True",
        "00077,7.5,2024-01-14 10:00:00,False",
    )
    after = rows(
        "zip;x;at;ok", "77;7,5;14.01.2024 10:00;FALSE", "1234;0,123456789;13.01.2024 09:30;TRUE"
    )
    xk.open(write(before)).tell([xk.Label(0, "a"), xk.Label(1, "b")])
    assert xk.open(write(after)).labels == {0: "b", 1: "a"}


def test_labels_typed_in_the_file_are_answers_once():
    mail().tell(xk.Label(3, "spam"))
    edited = MAIL.replace("noon,ham", "noon,spam").replace("mum,", "mum,Ham")
    session = mail(edited)
    assert session.labels == {0: "spam", 1: "spam", 3: "ham"}
    session.undo()
    assert mail(edited).labels == {0: "spam", 1: "ham", 3: "spam"}


def test_teaching_on_an_export_keeps_machine_labels_as_suggestions():
    exported = xk.export(mail(MAIL.replace("hi mum", "=hi mum")), "out")[0]
    session = xk.open(exported, embed=False, types={"body": "text"})
    assert session.labels == {0: "spam", 1: "ham"}
    assert [(each.row, each.source) for each in session.state.feedback] == [
        (2, "model"),
        (3, "model"),
    ]
    assert session.state.data.cells(3)["body"] == "=hi mum"
    assert not {"confidence", "source"} & set(session.state.data.kinds)
    again = xk.export(session, "again")[0].read_text().splitlines()
    assert again[0] == exported.read_text().splitlines()[0]

    table = pd.read_csv(exported)
    table.loc[3, "label"] = "other"
    table.to_csv(exported, index=False)
    assert xk.open(exported).labels == {0: "spam", 1: "ham", 3: "other"}


def test_an_export_is_the_users_file_and_three_columns():
    text = rows(",x,label,source", "0, 1 ,a, web", "1,9,b,app ", "2,2,,web")
    lines = xk.export(xk.open(write(text), label="label"), "out")[0].read_text().splitlines()
    assert [line.rsplit(",", 3)[0] for line in lines] == text.splitlines()


@pytest.mark.parametrize("labels", [[1, 0, None], [True, False, None]])
def test_parquet_keeps_its_categories_and_the_type_of_its_labels(labels):
    table = pd.DataFrame({"x": [1, 9, 2], "c": pd.Categorical([*"aba"]), "y": pd.array(labels)})
    table.to_parquet("a.parquet")
    back = pd.read_parquet(xk.export(xk.open("a.parquet", label="y"), "out")[0])
    assert back.c.dtype == "category"
    assert list(map(repr, back.label.tolist())) == list(map(repr, [*labels[:2], labels[0]]))


def test_a_workbook_keeps_all_that_it_had():
    book = openpyxl.Workbook()
    sheet = book.active
    for line in (["Sales"], [], ["x", "label", "twice"], [1, "a", "=A4*2"], [9, "b"], [2]):
        sheet.append(line)
    sheet["A4"].number_format, sheet["A5"].hyperlink = "0.00", "https://example.org"
    chart = BarChart()
    chart.add_data(Reference(sheet, 1, 4, 1, 6))
    book.create_sheet("Charts").add_chart(chart)
    book.save("a.xlsx")
    exported = xk.export(xk.open("a.xlsx", label="label"), "out")[0]
    assert zipfile.ZipFile(exported).namelist() == zipfile.ZipFile("a.xlsx").namelist()
    sheet = openpyxl.load_workbook(exported).active
    assert (sheet["A4"].number_format, sheet["C4"].value) == ("0.00", "=A4*2")
    assert sheet["A5"].hyperlink.target == "https://example.org"
    assert [cell.value for cell in sheet[3]] == ["x", "label", "twice", "confidence", "source"]
    assert (sheet["B6"].value, sheet["E6"].value, sheet["D4"].value) == ("a", "model", 1)


def test_a_new_workbook_rounds_no_id_and_cuts_no_text(capsys):
    mail()
    arguments = ["predict", "data.csv.xglkit", "new.jsonl", "--out"]
    write(json.dumps({"id": 10**18 + 1, "body": "cheap"}), "new.jsonl")
    assert main([*arguments, "a.xlsx"]) == 0
    assert openpyxl.load_workbook("a.xlsx").active["A2"].value == str(10**18 + 1)
    write(json.dumps({"body": "cheap " * 6000}), "new.jsonl")
    assert main([*arguments, "b.xlsx"]) == 2
    assert "32,767 characters" in capsys.readouterr().err


def test_an_export_without_a_model_removes_the_last_one():
    session = xk.open(write(MAIL), text="body", embed=False)
    session.tell([xk.Label(0, "spam"), xk.Label(1, "ham")])
    xk.export(session, "out")
    session.undo()
    xk.export(session, "out")
    assert sorted(path.name for path in Path("out").iterdir()) == ["feedback.jsonl", "labelled.csv"]


@pytest.mark.parametrize("embed", [None, False])
def test_nothing_private_is_in_the_model_or_the_report(embed):
    X, y = make_texts(60)
    table = pd.DataFrame(
        {
            "body": [f"{text} 0790012{i:04}" for i, text in enumerate(X)],
            "address": [f"elmstreet{i % 5}" for i in range(60)],
            "salary": 73519.25 + np.arange(60) % 3,
            "diary": [f"my secret{i % 4} is that I like it" for i in range(60)],
            "town": ["hamlet", "hamlet", *["city"] * 58],
            "y": [*y[:20], *[""] * 40],
        }
    )
    table.to_csv("data.csv", index=False)
    session = xk.open("data.csv", label="y", embed=embed)
    session.tell(xk.Irrelevant(["address", "salary", "diary"]))
    content = xk.export(session, "out")[2].read_bytes()
    for private in ("0790012", "elmstreet", "secret", "hamlet", X[0]):
        assert private.encode() not in content
    assert np.float64(73520.25).tobytes()[::-1] not in content
    served = table.drop(columns=["address", "salary", "diary"])
    found = pickle.loads(content).predict_proba(served)
    assert np.allclose(found, session.state.probabilities, atol=1e-5)
    assert "elmstreet" not in xk.report(session, table, y[::-1]).to_html()


def test_what_is_written_is_no_more_readable_than_the_data():
    Path(write(MAIL)).chmod(0o600)
    session = mail()
    assert {path.stat().st_mode & 0o777 for path in [session.path, *xk.export(session, "out")]} == {
        0o600
    }


def test_an_older_copy_of_the_session_is_made_whole_and_another_refused():
    session = mail()
    shutil.copy(session.path, "old")
    session.tell(xk.Label(2, "spam"))
    shutil.copy("old", session.path)
    session.tell(xk.Label(3, "ham"))
    assert len(mail().labels) == 4

    shutil.copy("old", session.path)
    mail().tell(xk.Label(2, "ham"))
    with pytest.raises(xk.SessionFileError, match="replaced by a copy"):
        session.tell(xk.Label(0, "ham"))


def test_windows_paths_and_code_pages():
    assert uri(PureWindowsPath(r"\\host\share\a#b"), "rw") == "file:////host/share/a%23b?mode=rw"
    assert uri(PureWindowsPath(r"C:\a"), "rw") == "file:///C:/a?mode=rw"
    mail(MAIL.replace("mum", "ママ"))
    command = [sys.executable, "-m", "xglkit", "predict", "data.csv.xglkit", "data.csv"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "ママ" in printed.decode()


def test_a_small_parquet_file_that_unpacks_to_gigabytes_is_refused():
    column = pa.DictionaryArray.from_arrays(np.zeros(40_000, np.int32), ["x" * 100_000])
    pq.write_table(pa.table({"text": column}), "a.parquet", store_schema=False, compression="zstd")
    with pytest.raises(xk.InputError, match="once unpacked"):
        xk.open("a.parquet")


def test_a_turkish_capital_makes_no_other_word():
    assert words("İptal iptal") == ["iptal", "iptal"]


def test_percentages_and_booleans_in_other_spellings_reach_the_taught_scale():
    lines = [
        f"{rate}%,{flag},{'hi' if rate > 50 else 'lo'}"
        for rate in (1, 20, 70, 95, 5, 30, 80, 99)
        for flag in ("yes", "no")
    ]
    session = xk.open(write(rows("rate,flag,y", *lines, times=3)), label="y")
    model = pickle.loads(xk.export(session, "out")[2].read_bytes())
    fractions = pd.DataFrame({"rate": [0.95, 0.2, 1.2], "flag": [True, False, True]})
    fractions.to_csv("new.csv", index=False)
    assert predicted("new.csv") == model.predict(fractions).tolist() == ["hi", "lo", "hi"]
    assert np.allclose(model.predict_proba(fractions)[:2], session.state.probabilities[[6, 3]])
    assert predicted(write("rate,flag\n1%,1\n", "new.csv")) == ["lo"]


def test_the_table_is_found_among_units_side_notes_totals_and_a_footer():
    body = [f"g{i % 2},{i},{2 * i}" for i in range(12)]
    assert len(pool(rows("g,n,w", ",kg,cm", *body, "Total,66,132", "Source: ACME,,"))) == 12
    lines = [["body", "y"], *([f"text {i}", "a"] for i in range(12))]
    lines[4] += [None, "check", "ask Bob"]
    assert list(xk.Project(workbook("a.xlsx", *lines)).file.cells)[:2] == ["body", "y"]
