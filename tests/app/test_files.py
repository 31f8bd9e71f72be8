"""Uploads: their names are labels, and the form shows what the command would read."""

import re

import numpy as np
import pytest

from omicsieve.app.arguments import arguments_of
from omicsieve.app.form_options import STUDIES, options_of
from tests.app.site import csv, table

GENERATED = re.compile(r"uploads/[0-9a-f]{12}/(file|files/\d+)(\.csv|\.csv\.gz|\.txt)?")


def stored(site):
    root = site.workspace.root
    files = root.glob("uploads/*/**/[!.]*")
    return {path.relative_to(root).as_posix() for path in files if path.is_file()}


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("../../outside.csv", "outside.csv"),
        ("C:\\fakepath\\a.csv", "a.csv"),
        ("--seed=1 $HOME; 'é'.CSV", "--seed=1 $HOME; 'é'.CSV"),
        ("line\nbreak.unheard-of", "linebreak.unheard-of"),
        ("..", ".."),
        ("x" * 400 + ".csv", "x" * 251 + ".csv"),
    ],
)
def test_a_name_is_shown_but_never_part_of_a_path(site, name, label):
    before = stored(site)
    site.upload("data", {name: csv(table())})
    (path,) = stored(site) - before
    assert GENERATED.fullmatch(path)
    assert site.choose(outcome="class").account[0].startswith(f"{label} was read as")
    site.http.post("/forms/analyse/clear")
    assert stored(site) == before


def test_spectra_take_their_ids_from_their_own_names(site):
    rng, mz = np.random.default_rng(0), np.linspace(1000, 2000, 600)
    ids = [f"serum {letter}" for letter in "hgfedcba"]
    spectra = {
        f"{name}.txt": "".join(f"{x:.3f}\t{rng.uniform(1, 99):.2f}\n" for x in mz).encode()
        for name in ids
    }
    site.upload("data", spectra)
    sheet = "sample,class\n" + "".join(f"{name},{'ab'[n < 3]}\n" for n, name in enumerate(ids))
    site.upload("samples", {"sheet.csv": sheet.encode()})
    survey = site.choose(outcome="class")
    assert "data: 8 samples; mass spectra (“Kind of values”: spectra)." in survey.account
    assert survey.columns["class"].levels == {"a": 5, "b": 3}


@pytest.mark.parametrize("name", ["Sample sheet.csv", "info.csv"])
def test_a_sheet_that_comes_with_the_data_supplies_no_features(site, name):
    cohort = table().assign(months=range(30))
    site.upload("data", {"rna.csv": csv(cohort.iloc[:, :20]), name: csv(cohort.iloc[:, 20:])})
    survey = site.choose(outcome="class")
    assert list(survey.columns) == ["class", "months"]
    assert "months" not in survey.features


def test_a_file_moves_between_data_and_sheet(site):
    cohort = table()
    site.upload("data", {"rna.csv": csv(cohort.iloc[:, :17]), "few.csv": csv(cohort.iloc[:, 17:])})
    (few,) = site.workspace.forms.get("analyse").files["samples"]
    site.http.post(f"/forms/analyse/files/samples/{few}/to/data")
    assert "g19" in site.choose(outcome="class").features
    site.http.post(f"/forms/analyse/files/data/{few}/to/samples")
    assert "g19" not in site.choose().features


def test_folders_tell_files_of_one_name_apart(site):
    header = "Name\tLength\tEffectiveLength\tTPM\tNumReads\n"
    files = {
        f"/run/{name}/salmon/quant.sf": f"{header}A\t9\t8\t1\t{n}\nB\t9\t8\t1\t7\n".encode()
        for n, name in enumerate(("S1", "S2", "S3"))
    }
    site.upload("data", files | {"/run/samples.csv": b"sample,arm\nS3,a\nS1,b\nS2,b\n"})
    survey = site.choose()
    assert (survey.problems, survey.columns["arm"].levels) == ({}, {"a": 1, "b": 2})


def test_each_studys_sheet_stays_with_its_table_in_whatever_order_they_arrive(site):
    values, sheet = csv(table().iloc[:, :20]), csv(table()[["class"]])
    names = {"/b/data.csv": values, "/a/who.csv": sheet, "/b/who.csv": sheet, "/a/data.csv": values}
    site.upload("data", names)
    files, uploads = site.workspace.forms.get("analyse").files, site.workspace.uploads
    titles = [uploads.get(one).title for one in (*files["data"], *files["samples"])]
    assert titles == ["a.data.csv", "b.data.csv", "a.who.csv", "b.who.csv"]


def test_a_file_that_is_gone_stops_the_run(site):
    site.upload("data", {"a.csv": csv(table())})
    files = site.workspace.forms.get("analyse").files
    site.choose(outcome="class", files=files | {"drop": ["0" * 12]})
    assert "is no longer in the page" in site.http.post("/forms/analyse/start").text


def test_a_few_count_files_are_one_block_if_the_user_says_so(site):
    counts = {f"{name}.counts": f"A\t{n}\nB\t7\n".encode() for n, name in enumerate("xyz")}
    site.upload("data", counts | {"notes.pdf": b"\0\1"}, as_set=True)
    site.upload("samples", {"sheet.csv": b"sample,dose\nz,1\ny,2\nx,2\n"})
    survey = site.choose()
    assert "Not counts, and skipped: 'notes.pdf'." in survey.account
    assert survey.columns["dose"].levels == {"1": 1, "2": 2}


def test_plink_files_join_whenever_they_arrive(site, tmp_path):
    calls = np.random.default_rng(0).integers(0, 3, (12, 30))
    pytest.importorskip("bed_reader").to_bed(tmp_path / "x.bed", calls.astype("int8"))
    trio = {f"my study{path.suffix}": path.read_bytes() for path in sorted(tmp_path.iterdir())}
    fam = {"my study.fam": trio.pop("my study.fam")}
    site.upload("data", trio)
    assert site.choose().problems["data"].startswith("There is no file my study.fam.")
    site.upload("data", fam)
    assert any("12 samples x 30 features; genotypes" in line for line in site.choose().account)


def test_tables_are_blocks_that_each_have_their_assay(site):
    cohort = table()
    site.upload("data", {"-rna, v=2.csv": csv(cohort.iloc[:, 10:]), "-rna, v=2.txt": b""})
    first, empty = site.workspace.forms.get("analyse").files["data"]
    site.http.post(f"/forms/analyse/files/data/{empty}/remove")
    site.upload("data", {"-rna, v=2.csv": csv(cohort.iloc[:, :10])})
    account = " ".join(site.choose(outcome="class", assay={first: "as-is"}).account)
    assert re.findall(r"(\w+): 30 samples x 10 features; .*?values”: ([\w-]+)", account) == [
        ("rna_v_2", "as-is"),
        ("rna_v_2_2", "log"),
    ]
    assert "--assay=rna_v_2=as-is" in arguments_of(
        site.workspace.forms.get("analyse"), site.workspace.uploads
    )


@pytest.mark.parametrize(
    ("choices", "field"),
    [
        ({"outcome": "gone"}, "outcome"),
        ({"positive": "gone"}, "positive"),
        ({"outcome": "g1", "event": "status"}, "positive"),
        ({"group": "gaps"}, "group"),
        ({"batch": "gaps"}, "batch"),
        ({"covariates": ["class"]}, "covariates"),
        ({"where": {"class": ["gone"]}}, "where"),
        ({"where": {"class": ["case"]}}, "outcome"),
    ],
)
def test_a_message_stands_beside_the_field_to_mend(site, choices, field):
    site.upload(
        "data", {"a.csv": csv(table().assign(status=[1, 2] * 15, gaps=["a", "b", ""] * 10))}
    )
    survey = site.choose(**{"outcome": "class", **choices})
    assert list(survey.problems) == [field]
    assert "class" in survey.columns


def test_a_table_that_could_lie_either_way_asks_for_its_layout(site):
    site.upload("data", {"a.csv": b"x,a,b\nc,1.5,2.5\nd,3.5,4.5\ne,5.5,6.5\n"})
    assert list(site.choose().problems) == ["layout"]
    assert "2 samples x 3 features" in " ".join(site.choose(layout="samples-in-columns").account)


def test_a_cohort_is_recognised_by_its_content(site):
    def identity(frame, outcome="class", **choices):
        site.http.post("/forms/analyse/clear")
        site.upload("data", {"any.csv": csv(frame)})
        return site.choose(outcome=outcome, **choices).identity

    cohort = table().assign(sex=["f", "f", "m"] * 10)
    first = identity(cohort)
    assert first.matches(identity(cohort.iloc[::-1, ::-1]))
    assert first.matches(identity(cohort[2:]))
    assert first.matches(identity(cohort, where={"sex": ["f"]}, positive="control"))
    assert first.matches(identity(cohort.rename(columns={"class": "disease"}), "disease"))
    assert not first.matches(identity(cohort, "sex"))
    assert not first.matches(identity(table(seed=5)))


def test_names_with_commas_reach_the_command_whole(site, cli, monkeypatch):
    odd = {"Age, years": range(30), "Smoker (1=yes)": ["a, b", "a", "b"] * 10}
    site.upload("data", {"a.csv": csv(table().assign(**odd))})
    survey = site.choose(
        outcome="class", covariates=["Age, years"], where={"Smoker (1=yes)": ["a", "b"]}
    )
    _, *arguments = arguments_of(site.workspace.forms.get("analyse"), site.workspace.uploads)
    arguments.remove("--protocol=standard")
    monkeypatch.chdir(site.workspace.root)
    for said in (" ".join(survey.account), cli("inspect", *arguments).out):
        assert "keeps 20 of 30" in said
        assert "Covariates: Age, years" in said


@pytest.mark.parametrize("form", STUDIES)
def test_every_option_on_offer_has_one_field(site, form):
    page = site.http.get(f"/forms/{form}").text
    for name in options_of(*STUDIES[form]).keys() - {"assay", "protocol"}:
        assert page.count(f'id="problem-{name}"') == 1, name


@pytest.mark.parametrize(
    ("choices", "field"),
    [
        ({"versus": "class"}, "versus"),
        ({"subgroups": ["gone"]}, "subgroups"),
        ({"horizon": "5"}, "horizon"),
        ({"outcome": "g0", "sensitivity": "0.9"}, "sensitivity"),
        ({"outcome": "g0", "study": "compare", "methods": ["chi2"]}, "methods"),
        ({"study": "subtypes", "clusters": "9"}, "clusters"),
        ({"study": "differential", "fdr": "1"}, "fdr"),
        ({"study": "differential", "outcome": ""}, "outcome"),
    ],
)
def test_what_a_study_would_refuse_is_refused_before_it_runs(site, choices, field):
    site.upload("data", {"a.csv": csv(table())})
    site.choose(**{"outcome": "class", **choices})
    page = site.http.post("/forms/analyse/start")
    assert page.url.query == b"check=true"
    assert re.findall(r'id="problem-(\w+)" role="alert">', page.text) == [field]


def test_a_value_past_its_limit_is_refused_beside_its_field_before_a_run(site):
    site.upload("data", {"a.csv": csv(table())})
    site.choose(outcome="class", max_size="0")
    earlier = len(site.workspace.runs.all())
    page = site.http.post("/forms/analyse/start").text
    assert 'id="problem-max_size" role="alert">“Most markers” is 0.' in page
    assert len(site.workspace.runs.all()) == earlier
