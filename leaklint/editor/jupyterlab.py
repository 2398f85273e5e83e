"""Tells jupyterlab-lsp how to start the server. `pyproject.toml` names this as an entry point."""

import sys
from importlib.util import find_spec


def language_servers(_manager: object) -> dict[str, dict[str, object]]:
    if find_spec("pygls") is None:
        return {}
    return {
        # JupyterLab uses one server for Python: of equal priorities, the first by name. Completions and the
        # like must not vanish because leaklint was installed.
        "zz-leaklint": {
            "version": 2,
            "display_name": "leaklint",
            "argv": [sys.executable, "-P", "-m", "leaklint", "--lsp"],
            "languages": ["python"],
            "mime_types": ["text/python", "text/x-python", "text/x-ipython"],
            "requires_documents_on_disk": False,
        }
    }
