"""Brings a library's name into a file, in the way that the file imports the others."""

import libcst as cst

from leaklint.fixes.outline import Import, Outline
from leaklint.fixes.patch import Patch, end_of, start_of
from leaklint.fixes.places import Place, Statement
from leaklint.fixes.refusal import require


def spelling(
    code: Outline, patch: Patch, dotted: str, user: Statement, replacing: Place | None = None
) -> str:
    """How `user`, and whatever follows it, can name something. `replacing` is a name that it supplants."""
    usable = [each for each in code.imports if each.statement.dominates(user) and _is_unshadowed(code, each)]
    # Importing a package does not import its modules.
    module, _, name = dotted.rpartition(".")
    for each in reversed(usable):
        if each.dotted in (dotted, module):
            return each.spelling + dotted.removeprefix(each.dotted)
    if dotted in patch.imported:
        spelt, anchor = patch.imported[dotted]
        require(anchor is user or anchor.dominates(user), "one import serves every use")
        return spelt

    package = module.partition(".")[0]
    kin = [each for each in usable if each.dotted.partition(".")[0] in (package, "sklearn")]
    is_taken = any(each.spelling == name and each.dotted != dotted for each in code.imports) or any(
        mention.is_target for mention in code.mentions(name)
    )
    siblings = [each for each in kin if each.module == module]
    if kin and all(not each.module and each.spelling == each.member for each in kin):
        line, spelt = f"import {module}", dotted
    elif is_taken:
        spelt = code.fresh(f"{package.capitalize()}{name}" if name[0].isupper() else f"{package}_{name}")
        line = f"from {module} import {name} as {spelt}"
    else:
        line, spelt = f"from {module} import {name}", name

    if siblings and spelt == name:
        anchor = _add_beside(code, patch, siblings, name, replacing)
    else:
        anchor = _add_line(
            patch, [each for each in kin or usable if each.statement.action], module, line, user
        )
    patch.imported[dotted] = spelt, anchor
    return spelt


def _is_unshadowed(code: Outline, found: Import) -> bool:
    return not any(each.spelling == found.spelling and each.dotted != found.dotted for each in code.imports)


def _add_beside(
    code: Outline, patch: Patch, siblings: list[Import], name: str, replacing: Place | None
) -> Statement:
    statement = siblings[-1].statement
    for each in siblings:
        if (
            replacing
            and each.member == each.spelling == replacing.name
            and len(code.mentions(each.member)) == 1
        ):
            patch.replace(Place(each.statement, each.alias.name), name, is_shown=False)
            return each.statement
    listed = [each for each in siblings if each.statement is statement]
    members = [each.member for each in listed]
    following = (
        next((each for each in listed if each.member > name), None) if members == sorted(members) else None
    )
    alias = (following or listed[-1]).alias
    first = Place(statement, alias.name).location
    require(statement.block.is_verbatim(first), "it is plain Python")
    margin = statement.block.cell.lines[first.line - 1][: first.column - 1]
    gap = f",\n{margin}" if margin.isspace() else ", "
    if following or ("#" in statement.block.cell.lines[first.line - 1] and margin.isspace()):
        patch.edit(statement, start_of(first), name + gap, is_shown=False)
    else:
        last = Place(statement, alias.asname.name).location if alias.asname else first
        patch.edit(statement, end_of(last), gap + name, is_shown=False)
    return statement


def _add_line(patch: Patch, neighbours: list[Import], module: str, line: str, user: Statement) -> Statement:
    if neighbours:
        last = neighbours[-1].statement
        near = [each for each in neighbours if each.statement.block is last.block]
        earlier = [each for each in near if each.dotted < module and each.dotted[0] == module[0]]
        is_sorted = [each.dotted for each in near] == sorted(each.dotted for each in near)
        anchor = earlier[-1].statement if is_sorted and earlier else last
        patch.insert_after(anchor, [line], is_shown=False)
    else:
        *_, anchor = user.lineage
        require(type(anchor.node) in (cst.SimpleStatementLine, cst.For), "there is a place for an import")
        patch.insert_before(anchor, [line], is_shown=False)
    return anchor
