"""The `convert` command."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ascend_gui.cli.terminal import say, say_lines
from ascend_gui.config.document import Document
from ascend_gui.config.entries import new_document
from ascend_gui.config.importers import read_templates
from ascend_gui.cpp.project.folder import project_around
from ascend_gui.errors import UserError
from ascend_gui.files import exists
from ascend_gui.i18n import _
from ascend_gui.workflows.configs.new import by_operator, of_operator, refuse_source
from ascend_gui.workflows.configs.projects import project_templates


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="OPINFO|PROJECT")
    parser.add_argument("-o", "--output", type=Path, metavar="CONFIG", help=_("default: print it"))
    add_choices(parser)


def add_choices(parser: ArgumentParser) -> None:
    parser.add_argument("--op", metavar="NAME", help=_("the operator, where there are several"))
    parser.add_argument("--entry", type=int, metavar="N", help=_("its combination of dtypes, from 0; default: 0"))
    parser.add_argument("--list", action="store_true", help=_("list the operators and their entries"))
    parser.add_argument("--force", action="store_true", help=_("replace a config that exists"))


def execute(arguments: Namespace) -> int:
    source, output, entry = arguments.source, arguments.output, arguments.entry or 0
    is_project = source.is_dir()
    templates = project_templates(source) if is_project else read_templates(Document.load(source), arguments.op or "")
    if arguments.op or not arguments.list:
        templates = of_operator(source, templates, arguments.op)
    if arguments.list:
        for name, entries in by_operator(templates).items():
            for number, template in enumerate(entries):
                say(f"{name} {number:>3}  {template.summary}")
        return 0
    if not 0 <= entry < len(templates):
        message = _("{file} has no entry {entry}: they go from 0 to {last}. See --list.")
        raise UserError(message.format(file=source, entry=entry, last=len(templates) - 1))
    template = templates[entry]
    if is_project and (not output or project_around(output) != source.absolute()):
        template.config["project"] = source.absolute().as_posix()
    document = new_document(template.config, output or source)
    if output:
        refuse_source(source, output)
        if exists(output) and not arguments.force:
            raise UserError(_("{file} exists already. Give --force to replace it.").format(file=output))
        document.save()
        say(_("Wrote {file}").format(file=output))
    else:
        say_lines(document.text.rstrip())
    for note in template.notes:
        say(note, "yellow", sys.stderr)
    if template.unfilled:
        say(_("Still to fill in: {fields}.").format(fields=", ".join(template.unfilled)), "yellow", sys.stderr)
    if len(templates) > 1 and arguments.entry is None:
        message = _("This is entry 0 of {count}: {summary}. Choose another with --list and --entry.")
        say(message.format(count=len(templates), summary=template.summary), "yellow", sys.stderr)
    return 0
