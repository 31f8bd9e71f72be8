import errno

import pytest

from omicsieve.errors import InputError
from omicsieve.runtime.journal import Journal
from omicsieve.runtime.output import staging


def write(out, text, overwrite=False, failure=None):
    with staging(out, overwrite) as folder:
        (folder / "result.json").write_text(text)
        if failure:
            raise failure


def test_a_result_is_replaced_only_on_request(tmp_path):
    write(tmp_path / "out", "first")
    with pytest.raises(InputError, match="`overwrite`"):
        write(tmp_path / "out", "second")
    write(tmp_path / "out", "third", overwrite=True)
    assert [path.read_text() for path in tmp_path.rglob("*.json")] == ["third"]


def test_overwrite_never_deletes_a_folder_of_other_things(tmp_path):
    (tmp_path / "thesis.docx").write_text("years of work")
    with pytest.raises(InputError, match="not an omicsieve result"):
        write(tmp_path, "result", overwrite=True)
    assert (tmp_path / "thesis.docx").exists()


@pytest.mark.parametrize(
    ("failure", "raised"),
    [
        (KeyboardInterrupt(), KeyboardInterrupt),
        (OSError(errno.ENOSPC, "No space left on device"), InputError),
    ],
)
def test_a_failure_spoils_no_earlier_result(failure, raised, tmp_path):
    write(tmp_path / "out", "first")
    with pytest.raises(raised):
        write(tmp_path / "out", "second", True, failure)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert (tmp_path / "out/result.json").read_text() == "first"


def test_two_runs_cannot_share_an_output(tmp_path):
    with staging(tmp_path / "out"), pytest.raises(InputError, match="is writing"):
        write(tmp_path / "out", "second")


def test_a_journal_drops_a_torn_record_and_ignores_other_work(tmp_path):
    journal = Journal(tmp_path, "work")
    for number in range(3):
        journal.append(number, [number] * 50)
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:-5])
    assert journal.read() == {0: [0] * 50, 1: [1] * 50}
    journal.append(2, "again")
    assert journal.read()[2] == "again"
    assert Journal(tmp_path, "other work").read() == {}
