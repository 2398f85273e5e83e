from contextlib import suppress
from itertools import count

from leaklint.config.settings import Overrides
from leaklint.editor.documents import Document, Piece
from leaklint.editor.session import Changes, Session
from tests.programs import CALLER, HELPER


def test_a_survey_can_be_given_up_at_any_point_and_taken_up_again(here):
    here.write("a.py", CALLER)
    here.write("b.py", CALLER)
    helper = here.write("helper.py", HELPER)
    for patience in count():
        session, calls = Session(Overrides()), [None] * patience
        session.update(Changes({helper: Document(helper, (Piece("helper", 1, None, f"{HELPER}\n"),))}))
        with suppress(IndexError):
            session.survey(lambda *_, calls=calls: calls.pop())
            break
        view = session.survey(lambda *_: None)
        assert ([finding.code for finding in view.result.findings], view.result.errors) == (["LK101"], [])
    assert patience > 3, "the search for the two callers must be interruptible too"
