import pytest

from tests.deployment.services import s3_server, using_s3


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3")) as environment:
        yield environment


@pytest.fixture
def storage_url(s3):
    with using_s3(s3) as url:
        yield url
