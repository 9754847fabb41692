"""A compiler's output as a short message about the user's own line."""

import re
from pathlib import Path

from ascend_gui.bundled import resource
from ascend_gui.cpp.cache import cache_folder
from ascend_gui.emulator.machine.notes import SourceLine
from ascend_gui.errors import UserError
from ascend_gui.files import stamp_if_any
from ascend_gui.i18n import _, join_sentences

_PLACE = r"^(?:In file included from | {1,80}from )?(?P<file>(?:\w:)?[^:\n]+):(?P<line>\d{1,10})(?::\d+)?[:,]"
_ERROR = re.compile(_PLACE + r" (?:fatal )?error: (?P<text>.*)", re.MULTILINE)
_NOT_OURS = (  # how g++ and clang say that a name of the vendor's is missing
    r"'(\w+)' (?:is not a member of|in namespace) '(?:AscendC|matmul|matmul_tiling)[\w:]*'",
    r"no (?:member|type|template) named '(\w+)' in (?:namespace )?'(?:AscendC|matmul|matmul_tiling)",
    r"'(?:\w+ )*AscendC::[^']*'(?: \{aka '[^']*'\})? has no member named '(\w+)'",
    r"'AscendC::(\w+)' has not been declared",
)
_UNDECLARED = (
    r"'(\w+)' was not declared|undeclared identifier '(\w+)'|'(\w+)' does not name a type|no arguments to '(\w+)'"
)
_NO_HEADER = r"(?<![^\s'])([^\s']+): No such file|'(.*)' file not found"
_NO_OVERLOAD = r"no matching (?:member )?function for call to '(?:[\w:<>, ]*::)?(\w+)"
_MOST_LOG, _MOST_TEXT = 1 << 16, 2000  # characters; the second is of one error


class BuildError(UserError):
    source: SourceLine | None = None
    log = ""  # all that the compiler printed
    missing = ""  # the name or the header that nothing declares, if that is the cause


def build_error(log: str) -> BuildError:
    """Names the first error. Where it lies in one of our headers, the place is the user's line that led there."""
    first, missing = _ERROR.search(log), ""
    if first:
        before, after = log[: first.start()], log[first.start() :]
        # g++ lists the way to an error before it, and clang after it.
        nearby = [first, *re.finditer(_PLACE + r" +required from here", before, re.MULTILINE)]
        places = [*nearby, *re.finditer(_PLACE, after, re.MULTILINE), *re.finditer(_PLACE, before, re.MULTILINE)]
        lines = (SourceLine(place["file"], int(place["line"])) for place in places)
        source = next((line for line in lines if is_users_file(Path(line.file))), None)
        text, missing = _explained(first["text"][:_MOST_TEXT])
    else:
        undefined = re.search(r"undefined (?:reference to|symbol:) [`']?([^'\n]+)", log)
        source, text = None, log.strip().partition("\n")[0]
        if undefined:
            missing = undefined[1]
            text = _("{name} is declared but never defined, so the program cannot be linked.").format(name=missing)
        elif twice := re.search(r"(?:multiple definition of|duplicate symbol:?) [`']?([^'\n]+)", log):
            message = _("{name} is defined in two source files, which are one program here. Make it static or inline.")
            text = message.format(name=twice[1])
    if source:
        text = at_line(source, text)
    error = BuildError(_("The build failed. {reason}").format(reason=text))
    error.source, error.log, error.missing = source, log[:_MOST_LOG], missing
    return error


def at_line(source: SourceLine, text: str) -> str:
    """A message with its place before it, and the line's text after it."""
    return f"{source.file}:{source.line}: {text}{quoted_line(source)}"


def quoted_line(source: SourceLine) -> str:
    """The text of a line, to follow a message."""
    try:
        text = Path(source.file).read_text("utf-8-sig", errors="replace").split("\n")[source.line - 1].strip()
    except (OSError, IndexError):
        return ""
    return f"\n    {text[:200]}"


def is_users_file(file: Path) -> bool:
    own_folders = resource("cpp"), cache_folder()
    is_system = re.search(r"[/\\](include[/\\]c\+\+|libcxx)[/\\]|^/usr/(include|lib)/", str(file))
    return not is_system and not any(map(file.is_relative_to, own_folders)) and bool(stamp_if_any(file))


def _explained(text: str) -> tuple[str, str]:
    """The compiler's sentence in our words, and the name that is missing."""
    if found := re.search("|".join(_NOT_OURS), text):
        name = found[found.lastindex or 0]
        return _("{name} is not emulated.").format(name=name), name
    for pattern, advice in (
        (_UNDECLARED, _("If {name} is a call of Ascend C, it is not emulated.")),
        (_NO_HEADER, _("If {name} is yours, give its folder with -I. If it is CANN's, it is not emulated.")),
        (_NO_OVERLOAD, _("If CANN has this form of {name}, it is not emulated.")),
    ):
        if found := re.search(pattern, text):
            name = found[found.lastindex or 0]
            return join_sentences(text[:300].partition("; did you mean")[0] + ".", advice.format(name=name)), name
    return text[:300], ""
