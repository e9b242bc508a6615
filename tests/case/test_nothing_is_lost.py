import random
import subprocess
import sys
import time

import pytest

from examiner_app.case import edits, unnamed
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.verify import verify

# Adds exhibits for ever, and prints each name once the case has said that it is saved.
WRITER = """
import os, sys
from pathlib import Path
from examiner_app.case import edits, unnamed
from examiner_app.case.errors import CaseError
from examiner_app.case.records.base import sha256
from examiner_app.case.records import Exhibit, PageSize

case = unnamed.start(Path(sys.argv[1]))
if len(sys.argv) > 2:
    import resource
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]),) * 2)
for number in range(300):
    data = os.urandom(3_000_000)
    exhibit = Exhibit(sha256=sha256(data), file_name=str(number), size=len(data), sheets=(PageSize(width=9, height=9),))
    try:
        case.apply(edits.add_exhibit(case.contents, exhibit, "Writer A"), originals=[data])
    except CaseError as error:
        sys.exit(str(error))
    print(number, flush=True)
"""


def saved_names(folder):
    (path,) = unnamed.recoverable_cases(folder)
    assert not verify(path).problems
    with Case.open(path) as case:
        assert not case.read_only
        return [each.name for each in case.contents.documents.values()]


@pytest.mark.parametrize("seed", range(4))
def test_killing_the_process_loses_nothing_that_was_shown_as_done(tmp_path, seed):
    with subprocess.Popen([sys.executable, "-c", WRITER, tmp_path], stdout=subprocess.PIPE, text=True) as process:
        shown = process.stdout.readline()
        time.sleep(random.Random(seed).uniform(0, 0.1))
        process.kill()
        shown = (shown + process.stdout.read()).split()
    saved = saved_names(tmp_path)
    assert shown and saved[: len(shown)] == shown and len(saved) <= len(shown) + 1


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files with setrlimit")
def test_a_disk_that_refuses_a_write_loses_nothing(tmp_path):
    done = subprocess.run([sys.executable, "-c", WRITER, tmp_path, "10000000"], capture_output=True, text=True)
    assert "full" in done.stderr
    assert saved_names(tmp_path) == done.stdout.split() == ["0", "1", "2"]


def test_work_goes_on_once_there_is_room_again(case, add):
    add(case, "first.tif")
    with case.storage.read_transaction() as connection:
        connection.execute("PRAGMA max_page_count = 100")
    with pytest.raises(CaseError, match="disk is full"):
        add(case, "large.tif", data=bytes(2_000_000))
    assert len(case.contents.documents) == 1
    case.apply(edits.add_writer(case.contents, "Writer A"))
    assert not verify(case.path).problems
