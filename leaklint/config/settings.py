"""The settings of each file: `[tool.leaklint]` in the nearest `pyproject.toml`, overridden by flags."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from leaklint.config.globs import Globs
from leaklint.config.selection import choose, codes_of, default_codes
from leaklint.errors import UsageError, unknown
from leaklint.findings import Finding, Severity
from leaklint.rules import UNVERIFIED
from leaklint.workspace.options import Options

if TYPE_CHECKING:
    from leaklint.vocabulary import Entry

FAIL_LEVELS = (*(severity.value for severity in Severity), "never")


@dataclass(frozen=True)
class Overrides:
    """One layer of settings. `None` leaves a setting as it was."""

    select: Sequence[str] | None = None
    extend_select: Sequence[str] | None = None
    ignore: Sequence[str] | None = None
    strict: bool | None = None
    exclude: Sequence[str] | None = None
    force_exclude: bool | None = None
    fail_on: str | None = None
    baseline: str | Path | None = None


@dataclass(frozen=True)
class Settings:
    codes: frozenset[str] = field(default_factory=default_codes)
    exclude: Globs = field(default_factory=lambda: Globs(Path()))
    force_exclude: bool = False
    require_suppression_reason: bool = False
    fail_on: str = Severity.WARNING
    baseline: Path | None = None
    per_file_ignores: tuple[tuple[Globs, frozenset[str]], ...] = ()
    models: "tuple[Entry, ...]" = ()

    def overridden(self, layer: Overrides, root: Path) -> "Settings":
        """These settings under `layer`, whose paths start from `root`."""
        if layer.fail_on not in (None, *FAIL_LEVELS):
            raise UsageError(unknown("`fail-on` level", str(layer.fail_on), FAIL_LEVELS))
        baseline = self.baseline
        if layer.baseline is not None:
            # An empty name, which click turns into `Path()`, sets the inherited baseline aside.
            baseline = None if Path(layer.baseline) == Path() else root / layer.baseline
        inherited = self.codes if layer.strict is None else self.codes - {UNVERIFIED}
        added = [*(layer.extend_select or ()), *([UNVERIFIED] if layer.strict else ())]
        return replace(
            self,
            codes=choose(inherited, layer.select, added, layer.ignore or ()),
            exclude=self.exclude if layer.exclude is None else Globs(root, layer.exclude),
            force_exclude=self.force_exclude if layer.force_exclude is None else layer.force_exclude,
            fail_on=layer.fail_on or self.fail_on,
            baseline=baseline,
        )

    @cached_property
    def options(self) -> Options:
        return Options(self.codes, self.models)

    def codes_for(self, path: Path) -> frozenset[str]:
        return self.codes.difference(*(codes for files, codes in self.per_file_ignores if files.cover(path)))


class Configuration:
    """Finds each file's settings, reading no `pyproject.toml` twice."""

    def __init__(self, flags: Overrides) -> None:
        self._flags = flags
        self._defaults = Settings().overridden(flags, Path.cwd())
        self._by_folder: dict[Path, Settings] = {}
        self._is_excluded_folder = cache(self._find_if_excluded)

    def of(self, path: Path) -> Settings:
        return self._within(path.parent)

    def excludes(self, path: Path) -> bool:
        """Whether a walk that reaches `path` passes over it."""
        return self.of(path).exclude.match(path)

    def excludes_from_above(self, path: Path) -> bool:
        """Whether `path`, or any folder on the way to it, is excluded."""
        return self.excludes(path) or self._is_excluded_folder(path.parent)

    def fails(self, finding: Finding) -> bool:
        return FAIL_LEVELS.index(finding.severity) >= FAIL_LEVELS.index(
            self.of(finding.location.path).fail_on
        )

    def _find_if_excluded(self, folder: Path) -> bool:
        if folder == folder.parent:
            return False
        # The project that one is working in is not subject to the settings of another round it.
        if self._within(folder) is not self.of(folder) and Path.cwd().is_relative_to(folder):
            return False
        return self.excludes_from_above(folder)

    def _within(self, folder: Path) -> Settings:
        if folder not in self._by_folder:
            if settings := _read(folder / "pyproject.toml"):
                settings = settings.overridden(self._flags, Path.cwd())
            else:
                settings = self._defaults if folder == folder.parent else self._within(folder.parent)
            self._by_folder[folder] = settings
        return self._by_folder[folder]


def _read(pyproject: Path) -> Settings | None:
    """The settings in a file, or None if it has no `[tool.leaklint]`."""
    try:
        data = pyproject.read_bytes() if pyproject.is_file() else b""
        if b"leaklint" not in data:
            return None
        import tomllib

        tools = tomllib.loads(data.decode("utf-8-sig")).get("tool")
        if not isinstance(tools, dict) or "leaklint" not in tools:
            return None
        return _settings(tools["leaklint"], pyproject.parent)
    except (OSError, ValueError) as error:
        raise UsageError(f"{pyproject}: {error}") from error


class _Table(msgspec.Struct, rename="kebab"):
    """The keys of `[tool.leaklint]`."""

    select: list[str] | None = None
    extend_select: list[str] | None = None
    ignore: list[str] | None = None
    strict: bool | None = None
    exclude: list[str] | None = None
    force_exclude: bool | None = None
    fail_on: str | None = None
    baseline: str | None = None
    require_suppression_reason: bool = False
    per_file_ignores: dict[str, list[str]] = {}
    model: list[dict[str, Any]] = []


def _settings(raw: object, root: Path) -> Settings:
    for key in raw if isinstance(raw, dict) else ():
        if key not in _Table.__struct_encode_fields__:
            raise UsageError(unknown("key", key, _Table.__struct_encode_fields__))
    try:
        table = msgspec.convert(raw, _Table)
    except msgspec.ValidationError as error:
        raise UsageError(_in_toml_terms(str(error))) from error
    settings = Settings(
        per_file_ignores=tuple(
            (Globs(root, [glob]), frozenset[str]().union(*map(codes_of, selectors)))
            for glob, selectors in table.per_file_ignores.items()
        ),
        models=tuple(map(_model, table.model)),
        require_suppression_reason=table.require_suppression_reason,
    )
    layer = {key.name: getattr(table, key.name) for key in fields(Overrides)}
    return settings.overridden(Overrides(**layer), root)


def _in_toml_terms(complaint: str) -> str:
    """From "Expected `array | null`, got `str` - at `$.select`"."""
    problem, _, place = complaint.partition(" - at `$")
    problem = problem.replace(" | null", "").replace("`object`", "`table`").replace("Expected", "expected")
    hint = "; write each entry under [[tool.leaklint.model]]" if place.startswith(".model") else ""
    return f"`tool.leaklint{place or '`'}: {problem}{hint}"


def _model(raw: Mapping[str, Any]) -> "Entry":
    from leaklint.libraries.tables import parse_entry

    try:
        return parse_entry(raw)
    except ValueError as error:
        raise UsageError(f"[[tool.leaklint.model]]: {error}") from error
