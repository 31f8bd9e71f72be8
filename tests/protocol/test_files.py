"""Model, protocol and splits files: as people save them, damaged, and from a later version."""

import json

import pandas as pd
import pytest

import omicsieve as sv
from omicsieve.protocol.file import load_protocol
from omicsieve.resampling.own_splits import OwnSplits
from tests.readers.files import FRAME, refused
from tests.support import protocol, simulate

PROTOCOL = """\
# Größe
format_version = 1
name = "Müller"
permutations = 19
estimator = { method = "nested", folds = 4 }

[[candidates]]
selectors = ["test"]
sizes = [3, 10]
learners = ["ridge"]
"""


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A model file's text, and a table that it applies to."""
    table, outcome = simulate(n=24, p=8)
    path = tmp_path_factory.mktemp("model") / "model.json"
    sv.discover(sv.Cohort(table, outcome), protocol=protocol(), jobs=1).model.save(path)
    return path.read_text(), table


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_protocol_saved_on_windows(write, encoding):
    saved = write(PROTOCOL.replace("\n", "\r\n").encode(encoding), "saved.toml")
    assert load_protocol(saved) == load_protocol(write(PROTOCOL, "clean.toml"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "'candidates', Field required"),
        (PROTOCOL[:-5], "not a valid protocol file: Unterminated string"),
        (PROTOCOL.replace("version = 1", "version = 3\nlater = 1"), "version 3.*Upgrade"),
        (PROTOCOL.replace("sizes", "szes"), "sizes"),
        (PROTOCOL.replace("ridge", "rigde"), "Did you mean 'ridge'"),
        (PROTOCOL.replace("folds = 4", "folds = 1"), "'folds'"),
        (PROTOCOL + "x = " + "[" * 40 + "]" * 40, "deeper than 32"),
        (PROTOCOL + "x = " + "[" * 100_000, "deeper than 32"),
        (PROTOCOL + "x." * 200_000 + "x = 1", "deeper than 32"),
        (PROTOCOL + "#" * (1 << 20), "over the limit of 1 MiB"),
        (b"\x81\x00\xff", "not text"),
    ],
    ids=range(11),
)
def test_a_faulty_protocol_gets_one_message(write, content, cause):
    with refused(cause):
        load_protocol(write(content, "mine.toml"))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: "", "not a valid model file"),
        (lambda text: text[: len(text) // 2], "not a valid model file"),
        (lambda text: "[1]", "named entries"),
        (lambda text: text.replace('version": 2', 'version": 3', 1), "version 3.*Upgrade"),
        (lambda text: '{"a":' * 40 + "1" + "}" * 40, "deeper than 32"),
        (lambda text: "[" * 1_000_000, "deeper than 32"),
    ],
)
def test_a_faulty_model_exits_with_one_message(cli, write, trained, damage, cause):
    path = write(damage(trained[0]), "model.json")
    with refused(cause):
        sv.load_model(path)
    code, out, err = cli("predict", path, write(trained[1].to_csv()))
    assert (code, out, err.count("\n")) == (2, "", 1)


def places(data):
    """Each container and key in a JSON document; of a list, only the first."""
    for key in data if isinstance(data, dict) else range(min(len(data), 1)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places(data[key])


def test_a_model_with_any_one_entry_changed_is_refused(write, trained):
    data = json.loads(trained[0])
    entries = list(places(data))
    assert len(entries) > 50
    for container, key in entries:
        original = container[key]
        container[key] = original + 1e-6 if isinstance(original, float) else [original]
        with refused("not a valid model file"):
            sv.load_model(write(json.dumps(data), "model.json"))
        container[key] = original


def test_a_model_may_be_saved_again_by_an_editor(write, trained):
    text, table = trained
    again = json.dumps(json.loads(text), indent=4, sort_keys=True).replace(".0,", ",")
    models = (
        sv.load_model(write(content, "model.json"))
        for content in (text, again.replace("\n", "\r\n").encode("utf-16"))
    )
    pd.testing.assert_frame_equal(*(model.predict(table) for model in models))


def test_one_new_sample_is_predicted_as_in_a_batch(write, trained):
    model, table = sv.load_model(write(trained[0], "model.json")), trained[1]
    unused = next(name for name in table if name not in model.signature)
    one = table.iloc[[5], ::-1].drop(columns=unused)
    expected = model.predict(table)["score"][5]
    for content in (one.to_csv(), one.T.to_csv(sep=";", decimal=",")):
        assert model.predict(write(content))["score"].item() == pytest.approx(expected)
    with refused(model.signature[0]):
        model.predict(write(one.drop(columns=model.signature[0]).to_csv()))


def folds_of(path):
    splits = OwnSplits(path=str(path)).splits(sv.Cohort(FRAME, list("xyxy")), None)
    return [split.test.tolist() for split in splits]


@pytest.mark.parametrize(
    "content",
    [
        "sample,first,second\na,1,train\nb,1,train\nc,2,test\nd,2,test\n",
        "id;one;two;Note\nd;Fold 2;Test;\nc;fold 2;test.;late\nb;Fold 1;train;\na;Fold 1;train;",
        "sample,class,first,second\na,x,1.0,train\nb,y,1,train\nc,x,2,test\nd,y,2,test\n",
    ],
)
def test_splits_as_people_type_them(write, content):
    assert folds_of(write(content)) == [[0, 1], [2, 3], [2, 3]]


@pytest.mark.parametrize(("cell", "cause"), [("trian", "'trian' for 'b'"), ("", "no fold for 'b'")])
def test_a_mistyped_split_is_no_fold_of_its_own(write, cell, cause):
    with refused(cause):
        folds_of(write(f"sample,split\na,train\nb,{cell}\nc,test\nd,test\n"))
