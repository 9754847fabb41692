"""Asking once before the window first runs code that the user did not type in it."""

from PySide6.QtWidgets import QWidget

from ascend_gui.config.reference import with_absolute_path
from ascend_gui.i18n import _
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.basics import confirm
from ascend_gui.workflows.configs.usual_formulas import offered_formula


def untrusted(session: Session) -> list[str]:
    """The open program, or the kernel and the reference of the open config, unless they are allowed."""
    if program := session.program:
        return [] if program.folder in session.trusted else [str(program.folder)]
    checked = session.checked
    assert checked
    reference = checked.config.reference
    is_allowed = reference in ("", offered_formula(checked.config), *session.typed_references)
    kernels = (
        [str(checked.project or checked.kernel.file)]
        if checked.kernel and checked.kernel.file not in session.trusted
        else []
    )
    return kernels if is_allowed else [*kernels, with_absolute_path(reference, checked.workspace.folder)]


def may_run(parent: QWidget, session: Session) -> bool:
    names, question = untrusted(session), _("Run {script}? This runs code with your permissions.")
    if names and not confirm(parent, question.format(script=_(" and ").join(names))):
        return False
    allow(session)
    return True


def allow(session: Session) -> None:
    if session.program:
        session.trusted.add(session.program.folder)
    elif checked := session.checked:
        session.trusted.update([checked.kernel.file] if checked.kernel else [])
        session.typed_references.add(checked.config.reference)
