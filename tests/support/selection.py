"""Which tests run on PostgreSQL, in what order the tests run, and in how many processes."""

import os

import pytest

_SLOW_FOLDERS = ("operations", "browser", "results")


def pytest_addoption(parser):
    parser.addoption("--postgresql", action="store_true", help="run the tests that use SQLite on PostgreSQL")


def pytest_configure(config):
    config.addinivalue_line("markers", "postgresql(again): whether --postgresql runs this test again")


def pytest_collection_modifyitems(config, items):
    if config.getoption("postgresql"):
        items[:] = filter(_runs_again_on_postgresql, items)
    items.sort(key=_slow_first)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, because many tests spend their time waiting."""
    return (os.cpu_count() or 1) + 1


def _runs_again_on_postgresql(item):
    """Every test with a database does, unless it names its database, drives a browser or is marked."""
    names_one = hasattr(item, "callspec") and "database_url" in item.callspec.params
    if names_one or "database_url" not in item.fixturenames:
        return False
    marker = item.get_closest_marker("postgresql")
    return marker.kwargs["again"] if marker else item.path.parent.name != "browser"


def _slow_first(item):
    """The quick tests come last, so that all the processes finish at about the same time."""
    folder = item.path.parent.name
    return _SLOW_FOLDERS.index(folder) if folder in _SLOW_FOLDERS else len(_SLOW_FOLDERS)
