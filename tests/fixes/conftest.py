from tests.gate.conftest import here  # noqa: F401
