import resource

import pytest

_, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="use the documented sizes")


@pytest.fixture
def full(request):
    return request.config.getoption("--full")
