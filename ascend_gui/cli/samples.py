"""The `samples` command."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ascend_gui.cli.terminal import say
from ascend_gui.i18n import _
from ascend_gui.presenters.lesson_files import write_lesson
from ascend_gui.presenters.lessons import lessons
from ascend_gui.workflows.configs.samples import copy_samples


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help=_("where to copy them"))


def execute(arguments: Namespace) -> int:
    if arguments.folder:
        for config in copy_samples(list(lessons()), arguments.folder):
            write_lesson(lessons()[config.stem], config)
            say(str(config))
    else:
        for name, lesson in lessons().items():
            say(f"{name:<20}{_(lesson.summary)}")
    return 0
