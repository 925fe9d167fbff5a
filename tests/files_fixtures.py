import pytest


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a file of that name, exactly as given."""

    def write(content, name="file.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
