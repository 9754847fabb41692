"""Marking an answer by what it does, never by its text. A looser rule, other data or a new golden solves nothing."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ascend_gui.config.edits import set_values
from ascend_gui.config.model import read_config
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.emulator.machine.hazards.findings import Hazard, HazardKind
from ascend_gui.emulator.machine.instruction import Pipe
from ascend_gui.emulator.machine.notes import Note, NoteKind
from ascend_gui.emulator.machine.trace import Trace
from ascend_gui.i18n import _, join_sentences
from ascend_gui.jobs import Job, run_job
from ascend_gui.presenters.lesson_files import goldens_digest
from ascend_gui.presenters.lessons import Lesson, Marking, json_path
from ascend_gui.presenters.steps.pipes import schedules
from ascend_gui.workflows.configs.check import CheckedConfig, check
from ascend_gui.workflows.configs.samples import sample_data
from ascend_gui.workflows.run.child_process import emulate_in_child
from ascend_gui.workflows.run.judging import judge, usual_rule
from ascend_gui.workflows.run.results import Result
from ascend_gui.workflows.sweep.plan import Choices
from ascend_gui.workflows.sweep.results import Sweep
from ascend_gui.workflows.sweep.sweeping import sweep
from ascend_gui.workflows.sweep.trial import Outcome


class Mark(NamedTuple):
    is_solved: bool
    reason: str = ""  # why not, where the verdict does not show it


def mark(lesson: Lesson, result: Result) -> Job[Mark]:
    """It runs no code but the course's own, and that which made the result."""
    marking, checked = lesson.marking, result.checked
    if not lesson.name and goldens_digest(checked) != marking.goldens:
        return Mark(False, _("The golden is no longer the one that the lesson came with."))
    if marking.sweep or not lesson.name:
        if not (yield from judge(result, Rule(usual_rule(checked)))).values_match:
            return Mark(False)
    elif not _has_bundled_values(lesson, result):
        return Mark(False)
    if reason := _harm(result) or _changed_setting(lesson, checked):
        return Mark(False, reason)
    if marking.sweep and lesson.name:
        checked = _as_set(lesson, checked)
        if marking.pipes and (checked.config, checked.cores) != (result.checked.config, result.checked.cores):
            result = yield from emulate_in_child(checked, len)
    reason = _harm(result) or _unmet_demand(marking, result.trace or Trace())
    if marking.sweep and not reason:
        reason = yield from _failing_case(checked, marking)
    return Mark(not reason, reason)


def _has_bundled_values(lesson: Lesson, result: Result) -> bool:
    """Whether the run took the lesson's inputs to its expected output."""
    config, data, workspace = read_config(lesson.document), sample_data(lesson.name), result.checked.workspace
    (output,) = config.outputs
    given = [workspace.data_path(spec).read_bytes() for spec in workspace.config.inputs if spec.data_file]
    if not result.outputs or given != [
        data[Path(spec.data_file).stem].tobytes() for spec in config.inputs if spec.data_file
    ]:
        return False
    expected = data[Path(output.data_file).stem or output.name].ravel()
    tensor, *others = (each.tensor for each in result.outputs)
    return not others and np.array_equal(tensor.dtype.decode(tensor.raw()).ravel(), expected)


def _is_harmful(hazard: Hazard) -> bool:
    """A write just past the end, and cores that repeat each other's work, are only warnings in a run."""
    writes_past_end = hazard.kind is HazardKind.OVERRUN and any(place.writes for place in hazard.places)
    return hazard.is_error or writes_past_end or hazard.kind is HazardKind.CORE_RACE


def _harm(result: Result) -> str:
    if hazard := next(filter(_is_harmful, result.hazards), None):
        return _("The values match, but there is a hazard: {title}.").format(title=hazard.title)
    if result.checked.kernel:
        notes = (note for note in result.notes if isinstance(note, Note) and note.kind is NoteKind.PITFALL)
        return next(notes, "")
    return ""


def _changed_setting(lesson: Lesson, checked: CheckedConfig) -> str:
    paths = map(json_path, lesson.marking.keeps)
    is_changed = any(checked.document.value_at(path) != lesson.document.value_at(path) for path in paths)
    return _("The values match, but you changed a setting that the task keeps.") if is_changed else ""


def _as_set(lesson: Lesson, checked: CheckedConfig) -> CheckedConfig:
    """The lesson's own config, on generated data, with the learner's code."""
    document = replace(lesson.document, path=checked.document.path)
    document = document.apply(
        set_values(document, {(*spec.path, "data_file"): "" for spec in read_config(document).tensors})
    )
    kernel, marking = None if checked.project else checked.kernel, lesson.marking
    return check(
        document, None, checked.workspace.work_dir, kernel, marking.launch or None, marking.reference, checked.project
    )


def _unmet_demand(marking: Marking, trace: Trace) -> str:
    if not (marking.cores or marking.least_cores or marking.pipes):
        return ""
    working = [record for record in trace if record.writes]
    cores, wanted = len({record.core for record in working}), marking.cores or marking.least_cores
    if cores < wanted or (marking.cores and cores > wanted):
        message = _("The values match. Cores at work: {count}, where the task asks for {wanted}.")
        return message.format(count=cores, wanted=wanted)
    used = {record.pipe for record in working}
    if idle := [name for name in marking.pipes if Pipe[name] not in used]:
        return _("The values match, but these pipes did no work: {pipes}.").format(pipes=", ".join(idle))
    if marking.overlaps and not _overlaps(trace):
        return _("The values match, but the copies in and out do not both run beside the computing.")
    return ""


def _overlaps(trace: Trace) -> bool:
    for schedule in run_job(schedules(trace)).values():
        copy_in, compute, copy_out = (
            {slot.column for slot in schedule.lanes.get(pipe, ())} for pipe in (Pipe.MTE2, Pipe.V, Pipe.MTE3)
        )
        if copy_in & compute and copy_out & compute:
            return True
    return False


def _failing_case(checked: CheckedConfig, marking: Marking) -> Job[str]:
    """The first that fails. One that TilingFunc refuses fails too, or refusing all but one would be an answer."""
    plans: list[Sweep] = []
    choices = Choices([tuple(shape) for shape in marking.shapes])

    def failure() -> Outcome | None:
        return next((each for plan in plans[-1:] for each in plan.ended if each.status != "pass"), None)

    with closing(sweep(checked, choices, Rule(usual_rule(checked)), plans.append)) as job:
        for share in job:
            if failure():
                break
            yield share
    if not (found := failure()):
        return ""
    message = _("It is right here, but not in the case {case} of the sweep.")
    return join_sentences(message.format(case=found.case.title), found.message)
