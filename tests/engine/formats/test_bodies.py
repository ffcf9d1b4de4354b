from pathlib import Path

import numpy as np
import pytest

from engine.errors import UserError
from engine.formats.bodies import parse_bodies

HEADER = "x,y,z,vx,vy,vz,mass\n"
ROWS = "0,0.5,0,0,-0.25,0,2e30\n1250.5,-3,4,5,6,7,0\n"
CLEAN = HEADER + ROWS
TABLE = [[0, 0.5, 0, 0, -0.25, 0, 2e30], [1250.5, -3, 4, 5, 6, 7, 0]]


def read(text):
    arrays, notes = parse_bodies(text.encode(), 5)
    return np.column_stack(list(arrays.values())).tolist(), notes


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " , "),
        CLEAN.replace("-", "\N{MINUS SIGN}"),
        CLEAN.replace("\n", ",,\n,,,\n\n"),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        HEADER + '0,"0,5",0,0,"-0,25",0,2E+30\n"1250,5",-3,4,5,6,7,0',
        "Two stars, 2026\n\n" + CLEAN + "\nFrom my notes\n",
        "# x y z vx vy vz mass\n" + ROWS,
        HEADER + ROWS.replace("\n", " # the sun\n# then\n" + HEADER, 1),
        ",Name,M,Pos X,pos_y,Z,V_x,vel y,VZ\n"
        '0,"Sun, the",2e30,0,0.5,0,0,-0.25,0\n1,Dust,0,1250.5,-3,4,5,6,7\n',
    ],
)
def test_tables_as_people_save_them_read_alike(text):
    assert read(text) == (TABLE, [])


@pytest.mark.parametrize(
    ("text", "table", "note"),
    [
        (ROWS, TABLE, "no header"),
        (HEADER.replace("vx", "vx (km/s)") + ROWS, TABLE, "units are not converted"),
        (HEADER + "au,au,au,km/s,km/s,km/s,kg\n" + ROWS, TABLE, "units are not converted"),
        ("x,y,m\n1,2,3", [[1, 2, 0, 0, 0, 0, 3]], "start at rest"),
        ("x,y,vx,vy\n1,2,3,4", [[1, 2, 0, 3, 4, 0, 1]], "each is 1"),
        ("x,y,vx,vy,weight\n1,2,3,4,5", [[1, 2, 0, 3, 4, 0, 1]], "not used: weight"),
    ],
)
def test_what_is_assumed_is_said(text, table, note):
    found, notes = read(text)
    assert found == table
    assert note in " ".join(notes)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no rows"),
        (HEADER, "no rows"),
        (CLEAN.encode("utf-16").decode("latin-1"), "not UTF-8"),
        (HEADER + 3 * ROWS, "6 bodies, and the limit is 5"),
        (CLEAN + "1,2,3", "line 4: vx is empty"),
        (CLEAN + "1,5,2,3,4,5,6,7", "line 4: it has 8 cells"),
        (CLEAN + "1,2,nan,4,5,6,7", "line 4: z is 'nan'"),
        (CLEAN + "#DIV/0!,2,3,4,5,6,7", "line 4: x is '#DIV/0!'"),
        (CLEAN + "NA,NA,NA,NA,NA,NA,NA", "line 4: x is 'NA'"),
        (CLEAN + "1,2,3,4,5,6,-7", "line 4: the mass is negative"),
        ("name,x,y\nSun,1,2\nTotal,1,2", "line 3: .*totals"),
        ("x;y\n1,250;2", "line 2: x is '1,250', whose comma could group thousands"),
        ("x;y\n1.250;2,5", "line 2: y is '2,5'"),
        ("x y z m\n1 2 3 4\n1 2 4", "line 3: it has 3 cells"),
        ("x,y,pos_x\n1,2,3", "'x' and 'pos_x' could both be x"),
        ("x,y,z,vx,vy\n1,2,3,4,5", "no column vz"),
        ("a,b,c,d,e,f,g\n" + ROWS, "line 1: no columns are called x and y"),
        ("1,2,3,4", "name the columns"),
        ("1,0,0,0,0,0,1\n2,1,0,0,0,1,1", "mass may not be the last column"),
        (ROWS + CLEAN, "line 1: .*the header is on line 3"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_refused_with_its_cause(text, cause):
    with pytest.raises(UserError, match=cause):
        read(text)


def test_a_table_opens_the_demo(cli):
    Path("two.csv").write_text(CLEAN)
    assert cli("render", "two.csv", "--steps", 0, "--state-out", "out.npz")[0] == 0
    np.testing.assert_array_equal(np.load("out.npz")["position"], np.array(TABLE)[:, :3])
