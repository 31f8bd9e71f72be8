"""What a file is taken for, when it comes with the data."""

import pytest

from omicsieve.app.file_roles import roles_of


def rows(header, *cells):
    return "\n".join([header, *(",".join(cells).format(n=n, x=n * 1.37) for n in range(30))])


@pytest.mark.parametrize(
    ("content", "role"),
    [
        (rows("sample,class,age,WBC,LDH", "s{n},a,{n},{x},{x}"), "samples"),
        (rows("sample,class," + ",".join("abcdefghijkl"), "s{n},a", *["{x}", "1"] * 6), "samples"),
        (rows(",OS (mo),status", "s{n},{x},1"), "samples"),
        (rows("sample,yield", "s{n},{x}"), "spare sheet"),
        (rows("sample,IL6,TNF,CRP", "s{n},{x},{x},{x}"), "data"),
        (rows("sample,class," + ",".join("abcdefghijkl"), "s{n},a", *["{x}"] * 12), "data"),
        (rows("gene,symbol,S1,S2,S3,S4", "g{n},A{n}", *["{x}"] * 4), "data"),
        (rows("ID,Gene Symbol,length", "{n}_at,A{n},{n}"), "annotation"),
        (rows("A,1", "g{n},{n}"), "one sample"),
        (rows("gene", "A{n}"), "unknown"),
        ("", "data"),
    ],
)
def test_the_content_decides_whatever_the_name(write, content, role):
    paths = [str(write(content, name)) for name in ("a.csv", "150_samples.csv")]
    assert roles_of(paths) == [role, role]


def test_a_sheet_is_found_among_many_files_like_it(write):
    paths = [str(write(rows("A,1", "g{n},{n}"), f"{n}.txt")) for n in range(40)]
    paths.append(str(write(rows("sample,class", "{n},case"), "who.txt")))
    assert roles_of(paths) == ["one sample"] * 40 + ["samples"]


def test_the_folders_of_real_cohorts(shared):
    wanted = {"samples.csv": ("samples", "spare sheet"), "probes.tsv": ("annotation",)}
    wanted |= {"features.tsv": ("annotation",), "folds.csv": ("spare sheet",)}
    folders = (*shared.glob("corpus/*/"), *shared.glob("data/*/"))
    files = [path for folder in folders for path in folder.glob("*.[ct]sv*") if folder.name != "go"]
    assert len(files) > 100
    roles = {path: roles_of([str(path)])[0] for path in files}
    assert {p: role for p, role in roles.items() if role not in wanted.get(p.name, ("data",))} == {}
