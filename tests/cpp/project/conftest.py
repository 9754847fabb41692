import pytest

from tests.cpp.project.projects import LISTS, PROBE, write_project


@pytest.fixture(scope="session")
def probe(tmp_path_factory):
    """One folder for all tests, so that it is built once."""
    return write_project(tmp_path_factory.mktemp("算子 probe"), PROBE)


@pytest.fixture(scope="session")
def lists(tmp_path_factory):
    return write_project(tmp_path_factory.mktemp("repository") / "math" / "totals", LISTS)
