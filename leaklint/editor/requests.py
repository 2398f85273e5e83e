"""What the editor asks: for hovers, code lenses and code actions."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from leaklint.editor import actions, diagnostics, hovers, lenses
from leaklint.editor.places import Places
from leaklint.editor.scheduler import Scheduler
from leaklint.editor.session import View
from leaklint.findings import UNREADABLE, Edit, Finding
from leaklint.reports.text import advice
from leaklint.sources.reading import LINE_END

_QUICK_FIX = types.CodeActionKind.QuickFix


def register(server: LanguageServer, scheduler: Scheduler, places_in: Callable[[View], Places]) -> None:
    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        places = places_in(await scheduler.view())
        if not (cursor := places.cursor(params.text_document.uri, params.position)):
            return None
        name = hovers.name_at(cursor) if cursor.document.path in places.view.result.files else None
        seen = await scheduler.ask(scheduler.session.holdings, *name) if name else (cursor.document.path, [])
        if not (page := hovers.page(cursor, places.view, *seen)):
            return None
        span = places.of(name[1]).range if name else None
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, page), span)

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def code_lens(params: types.CodeLensParams) -> list[types.CodeLens]:
        return lenses.lenses(params.text_document.uri, places_in(await scheduler.view()))

    @server.feature(
        types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([_QUICK_FIX], resolve_provider=True)
    )
    async def code_action(params: types.CodeActionParams) -> list[types.CodeAction]:
        if params.context.only and _QUICK_FIX not in params.context.only:
            return []
        places = places_in(await scheduler.view())
        offered = []
        for finding, mark in _marked(params.text_document.uri, params.range, places):
            document = places.view.documents[finding.location.path]
            if finding.fix:
                title = f"Fix {finding.code}: {advice(finding.suggestion)[0].removesuffix(':')}"
                action = types.CodeAction(title, _QUICK_FIX, [mark], data=_identity(finding, places))
                # Checking a fix takes an analysis or more, and editors ask at every move of the cursor.
                if _can_resolve(server.client_capabilities) or await complete(action) is None:
                    offered.append(action)
            if edits := actions.suppression(finding, document):
                title = f"Suppress {finding.code} here"
                offered.append(
                    types.CodeAction(title, _QUICK_FIX, [mark], edit=_workspace_edit(edits, places))
                )
        return offered

    @server.feature(types.CODE_ACTION_RESOLVE)
    async def resolve(action: types.CodeAction) -> types.CodeAction:
        if action.edit is None and (refusal := await complete(action)):
            server.window_show_message(
                types.ShowMessageParams(types.MessageType.Warning, f"Not fixed: {refusal}")
            )
        return action

    async def complete(action: types.CodeAction) -> str | None:
        """Give a fix its edits, or else say why not."""
        places = places_in(await scheduler.view())
        live = places.view.result.findings
        finding = next((each for each in live if _identity(each, places) == action.data), None)
        try:
            edits = await scheduler.ask(actions.fix, finding, live, scheduler.session) if finding else []
        except actions.NotFixedError as refusal:
            return str(refusal)
        if not finding or _identity(finding, places_in(await scheduler.view())) != action.data:
            return "the code has changed meanwhile"
        action.edit = _workspace_edit(edits, places)
        return None


def _marked(uri: str, span: types.Range, places: Places) -> Iterator[tuple[Finding, types.Diagnostic]]:
    """The findings on these lines. Edits would land in the wrong place in code that is half typed."""
    for finding in places.view.result.findings:
        document = places.view.documents.get(finding.location.path)
        if document and not document.is_half_typed and finding.code != UNREADABLE:
            marked_in, mark = diagnostics.of_finding(finding, places)
            if (
                marked_in == uri
                and mark.range.start.line <= span.end.line
                and span.start.line <= mark.range.end.line
            ):
                yield finding, mark


def _identity(finding: Finding, places: Places) -> str:
    """Of a finding in one version of its document."""
    document = places.view.documents.get(finding.location.path)
    return f"{finding.code} {finding.location.order} {hash(document)}"


def _can_resolve(client: types.ClientCapabilities) -> bool:
    code_action = client.text_document and client.text_document.code_action
    return bool(
        code_action and code_action.resolve_support and "edit" in code_action.resolve_support.properties
    )


def _workspace_edit(edits: list[Edit], places: Places) -> types.WorkspaceEdit:
    changes = defaultdict(list)
    for location, text in edits:
        where, piece = places.as_typed(location), places.piece(location)
        line_end = LINE_END.search(piece.text) if piece else None
        changes[where.uri].append(
            types.TextEdit(where.range, text.replace("\n", line_end[0] if line_end else "\n"))
        )
    return types.WorkspaceEdit(changes=dict(changes))
