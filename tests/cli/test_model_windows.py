"""The library and the model commands use nothing that Windows lacks."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from gesilab.cli.models.whis_files import conversions
from tests.reference.cases import AUDIO

# As sitecustomize, this runs first in the command's process and in each one that it spawns.
WITHOUT_POSIX = """
import multiprocessing.resource_tracker, os, signal, subprocess, sys, warnings
with warnings.catch_warnings(action="ignore"):
    import pkg_resources  # pyworld needs it, and it takes other paths on the real Windows
for name in "nice fork forkpty getuid geteuid setsid killpg getpgid sched_getaffinity getloadavg".split():
    vars(os).pop(name, None)
for name in "SIGHUP SIGUSR1 SIGUSR2 SIGALRM SIGKILL SIGQUIT SIGCHLD alarm setitimer".split():
    vars(signal).pop(name, None)
sys.modules.update(dict.fromkeys(["fcntl", "resource", "pwd", "grp", "uvloop"]))
"""
BOTH_COMMANDS = """
from gesilab.cli import app
app("whis clean heard --jobs 1".split(), standalone_mode=False)
app("gesi clean heard --jobs 2 --pitch dio --metrics stoi".split())
"""


def test_both_commands_run_without_what_only_posix_has(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WITHOUT_POSIX)
    (tmp_path / "clean").mkdir()
    for name in "en_f_biscuit.flac", "en_m_shoulder.flac":
        shutil.copy(AUDIO / name, tmp_path / "clean")
    done = subprocess.run(
        [sys.executable, "-c", f"import os; assert not hasattr(os, 'nice'){BOTH_COMMANDS}"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("heard/en_m_shoulder.wav") == 2


def test_inputs_are_told_from_outputs_on_a_drive_that_does_not_number_its_files(tmp_path, monkeypatch):
    real_stat = Path.stat

    def stat_without_inode(path, **options):
        mode, _, *rest = real_stat(path, **options)
        return os.stat_result((mode, 0, *rest))

    for folder in "in", "out":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.wav").touch()
    monkeypatch.setattr(Path, "stat", stat_without_inode)
    assert conversions(tmp_path / "in", tmp_path / "out", None)[0].refusal is None
    assert "never overwritten" in conversions(tmp_path / "in/a.wav", tmp_path / "in", None)[0].refusal
