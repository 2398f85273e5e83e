"""Keeping the result of an entry point for as long as all that it depended on stays the same."""

from pathlib import Path

from leaklint.findings import Analysis
from leaklint.workspace import records
from leaklint.workspace.cache import Cache
from leaklint.workspace.summaries import Summaries
from leaklint.workspace.task import Result


class ResultCache:
    def __init__(self, cache: Cache, summaries: Summaries, settings: str) -> None:
        self._cache = cache
        self._versions = summaries.versions
        self._project = summaries.project
        self._settings = settings

    def recall(self, entry: Path) -> Analysis | None:
        record = self._cache.get(*self._key(entry))
        if record is None:
            return None
        if any(self._versions.digest(Path(name)) != digest for name, digest in record["read"].items()):
            return None
        for name, imports in record["resolved"].items():
            importer = Path(name)
            for module, level, meant in imports:
                if self._project.resolve(module, level, importer) != (meant and Path(meant)):
                    return None
        return Analysis(records.to_findings(record["findings"]), frozenset(record["called"]))

    def keep(self, entry: Path, result: Result) -> None:
        if not all(map(self._versions.is_unchanged, result.read)):
            return
        resolved: dict[str, list[object]] = {}
        for (module, level, importer), meant in result.resolved.items():
            resolved.setdefault(str(importer), []).append([module, level, meant])
        record = {
            "read": {str(path): self._versions.digest(path) for path in result.read},
            "resolved": resolved,
            "findings": records.from_findings(result.analysis.findings),
            "called": sorted(result.analysis.called),
        }
        self._cache.put(record, *self._key(entry))

    def _key(self, entry: Path) -> tuple[str, ...]:
        return "result", self._settings, str(entry), str(self._versions.digest(entry))
