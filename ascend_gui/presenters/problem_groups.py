"""A config's problems as the window lists them: one entry for each kind, and the next step first."""

import re

from ascend_gui.config.problem import Problem
from ascend_gui.workflows.configs.check import CheckedConfig


def grouped_problems(checked: CheckedConfig) -> list[list[tuple[str, Problem]]]:
    """Each problem comes with the name of its tensor or attr."""
    config, groups = checked.config, dict[object, list[tuple[str, Problem]]]()
    names = {attr.path: attr.name for attr in config.attrs} | {spec.path: spec.name for spec in config.tensors}
    tensors = {spec.path: spec for spec in config.tensors}

    def urgency(problem: Problem) -> tuple[bool, bool, bool]:
        """Files can be judged only once the config is sound, and a golden is of use only with the inputs."""
        spec = tensors.get(problem.path[:-1])
        return (
            problem.severity != "error",
            problem.about_data,
            bool(problem.about_data and spec and spec.direction == "output"),
        )

    for problem in sorted(checked.problems, key=urgency):
        owner = next((problem.path[:depth] for depth in (3, 2) if problem.path[:depth] in names), None)
        kind: object = id(problem)
        if owner and names[owner]:
            message, spec = problem.message, tensors.get(owner)
            if spec and spec.data_file:
                for file in (*checked.workspace.candidates(spec), spec.data_file):
                    message = message.replace(str(file), "")
            message = re.sub(rf"(?<![\w'’]){re.escape(names[owner])}(?!\w)|[0-9][0-9,]*", "", message, flags=re.ASCII)
            kind = urgency(problem), problem.path[len(owner) :], message
        groups.setdefault(kind, []).append((names[owner] if owner else "", problem))
    return list(groups.values())
