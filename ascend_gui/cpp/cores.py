"""One core of a C++ kernel: each of its calls is read, and run by the emulator."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ascend_gui.cpp import arena as control
from ascend_gui.cpp.arguments import Call, Objects, Words, answer_of, call_of, read_scalar, read_text, result_dtype
from ascend_gui.cpp.child import Answer, Child
from ascend_gui.cpp.compile_errors import quoted_line
from ascend_gui.cpp.constant_tables import ConstantTables
from ascend_gui.cpp.headers import call_table
from ascend_gui.emulator.kernel.tensors import LocalTensor
from ascend_gui.emulator.machine.core import KernelFault, OtherCoresWork, current_core, fault
from ascend_gui.emulator.machine.instruction import INSTRUCTIONS, Instruction, Trait
from ascend_gui.emulator.machine.memory import Access, Memory
from ascend_gui.emulator.machine.notes import NoteKind, SourceLine
from ascend_gui.emulator.machine.patterns import Grid, Span
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import UINT8
from ascend_gui.termination import TimeUp

# The messages that are no instruction, as in runtime/channel.h.
NAME_FILE, ALLOCATE, RELEASE, REQUEST, ENTRY, LAUNCH, CORE_END, PLACE = range(-1, -9, -1)
LOCATE, GET_VALUE, SET_VALUE, ACCESSES, GIVE_WAY, FAIL, BAD_CAST = range(-9, -16, -1)
_AIC, _AIV = 1, 2
_PRINTS = Trait.PRINTS  # an enum is slow to look up
_POINTER = Instruction("Pointer", None, ())  # stands for the kernel's own C++ in a fault


@dataclass
class Session:
    """What the host and the cores of one program share."""

    child: Child
    sizes: dict[Memory, int] = field(default_factory=dict)  # of the allocations, in bytes
    files: dict[int, str] = field(default_factory=dict)  # by the address of each name in the program
    lines: dict[tuple[int, int], SourceLine] = field(default_factory=dict)
    calls: dict[int, Call] = field(default_factory=dict)
    table: list[tuple[str, str, int]] = field(default_factory=call_table)
    turns: int = 0
    constants: ConstantTables | None = None  # only where there is no host code, whose constants no kernel can reach

    def line(self, file: int, line: int) -> SourceLine | None:
        """A raw access has no line, only the address of its code."""
        if line:
            found: SourceLine | None = SourceLine(self.files[file], line)
        else:
            found = self.child.lines.first_of_user([file - self.child.arena.words[control.ORIGIN]])
        if found:
            self.lines[file, line] = found
        return found


class CppCore:
    def __init__(self, session: Session) -> None:
        self.session, self.child, self.core = session, session.child, current_core()
        self.objects = Objects(self.child.arena, session.sizes, session.constants)
        session.turns += 1
        self.turn, self.has_ended = session.turns, False
        core = self.core
        self.answers: list[Answer] = [
            (each, 0, 0) for each in (core.role.block, core.count, _AIV if core.is_vector else _AIC)
        ]
        self._messages: dict[int, tuple[Instruction, Callable[[Words], object]]] = {
            CORE_END: (_POINTER, self._end),
            PLACE: (INSTRUCTIONS["LocalTensor::LocalTensor"], self._place),
            LOCATE: (_POINTER, self._locate),
            GET_VALUE: (INSTRUCTIONS["Tensor::GetValue"], self._get_value),
            SET_VALUE: (INSTRUCTIONS["Tensor::SetValue"], self._set_value),
            ACCESSES: (INSTRUCTIONS["Tensor::GetValue"], self._accesses),
            GIVE_WAY: (INSTRUCTIONS["Tensor::GetValue"], self._give_way),
            FAIL: (_POINTER, self._fail),
            BAD_CAST: (_POINTER, self._bad_cast),
        }

    def run(self) -> Iterator[float]:
        try:
            while not self.has_ended:
                self.child.resume(self.turn, self.answers)
                self.answers = []
                self._serve(iter((yield from self.child.calls())))
                if self.child.has_ended:
                    raise self.child.ending(self.core.source)
        except TimeUp:
            self.child.is_out_of_time = True
            raise self.child.ending(self.core.source) from None
        except KernelFault as error:
            raise _in_cpp_words(error) if error.instruction else error from None
        finally:
            self.core.instruction = None
            if ub := self.core.memories.get("UB"):
                ub.unshare()
                self.child.arena.remove(ub)

    def _serve(self, words: Words) -> None:
        core, session, objects = self.core, self.session, self.objects
        lines, calls = session.lines, session.calls
        for number, file, line, handle in zip(words, words, words, words, strict=False):
            if number == NAME_FILE:
                session.files[file] = os.fsdecode(read_text(words))
                continue
            if file:
                core.source = lines.get((file, line)) or session.line(file, line) or core.source
            if number < 0:
                self._serve_message(number, words)
                continue
            if not (call := calls.get(number)):
                call = calls[number] = call_of(*session.table[number])
            instruction, readers, is_method, results, gives_objects = call
            core.instruction, arguments = instruction, {}
            for name, read in readers:
                arguments[name] = read(objects, words)
            if instruction.traits is _PRINTS:
                self.child.pass_on_output()
            try:
                run = instruction.run
                result = run(objects.object(handle), **arguments) if is_method else run(**arguments)
            except OtherCoresWork:
                result = None
            if core.afterwards:
                core.finish_instruction()
            if not results:
                continue
            values = result if len(results) > 1 else (result,)
            if gives_objects:
                for value in values:
                    objects.add(value)
            else:
                pairs = zip(results, values, strict=True)
                self.answers = [answer_of(value, result_dtype(kind, arguments)) for kind, value in pairs]

    def _serve_message(self, number: int, words: Words) -> None:
        if number not in self._messages:
            raise UserError(_("A kernel cannot allocate device memory or launch another kernel."))
        self.core.instruction, handle_message = self._messages[number]
        handle_message(words)
        self.core.finish_instruction()

    def _end(self, _words: Words) -> None:
        self.has_ended = True

    def _place(self, words: Words) -> None:
        position, address, size = next(words), next(words), next(words)
        self.objects.add(LocalTensor(UINT8, position, address, size))  # type: ignore[arg-type]

    def _locate(self, words: Words) -> None:
        tensor = self.objects.object(next(words))
        is_shared = tensor.memory.kind == "UB"  # the scalar unit reaches no other buffer
        start = self.child.arena.pointer_to(tensor.memory) if is_shared else 0
        self.answers = [(each, 0, 0) for each in (start + tensor.address, tensor.get_length(), int(tensor.position))]

    def _get_value(self, words: Words) -> None:
        tensor = self.objects.tensor(words)
        self.answers = [answer_of(tensor.get_value(next(words)), tensor.dtype)]

    def _set_value(self, words: Words) -> None:
        self.objects.tensor(words).set_value(next(words), read_scalar(self.objects, words))

    def _accesses(self, words: Words) -> None:
        """Records a run of scalar accesses that the program has already made."""
        described = [next(words) for _word in range(5)]
        is_store, first, step, count = (next(words) for _word in range(4))
        self.core.instruction = INSTRUCTIONS["Tensor::SetValue" if is_store else "Tensor::GetValue"]
        first, step = (first + (count - 1) * step, -step) if step < 0 else (first, step)
        if described[0] or described[1]:
            self._record_run(described, first, step, count, is_store=bool(is_store))
            return
        # A raw pointer, as elements from the start of the arena. One line may reach several allocations.
        size, arena = 1 << described[4] % 4, self.child.arena
        pointer = arena.words[control.ADDRESS] + first * size
        while count:
            memory = (arena.find(pointer) or (None, 0))[0]
            last = arena.find(pointer + (count - 1) * step * size)
            taken = count if last and last[0] is memory else 1
            self._record_run([described[0], pointer, *described[2:]], 0, step, taken, is_store=bool(is_store))
            self.core.finish_instruction()
            pointer, count = pointer + taken * step * size, count - taken

    def _record_run(self, described: list[int], first: int, step: int, count: int, *, is_store: bool) -> None:
        if first < 0:
            raise fault(_("it reaches {count:,} elements before the start of its tensor.").format(count=-first))
        tensor = self.objects.tensor(iter(described))
        access = Access(tensor, Span(count) if (first, step) == (0, 1) else Grid((count,), (step,), first))
        writes, reads = ((access,), ()) if is_store else ((), (access,))
        self.core.issue(writes, reads, first, write_alignment=1, read_alignment=1)

    def _give_way(self, _words: Words) -> None:
        self.core.give_way()

    def _fail(self, words: Words) -> None:
        raise failure(words, fault)

    def _bad_cast(self, _words: Words) -> None:
        text = _("At {place} a float does not fit the integer type that it is cast to. A chip may give another value.")
        self.core.note(NoteKind.PITFALL, text.format(place=self.core.source))


def failure(words: Words, make: Callable[..., KernelFault]) -> KernelFault:
    """The fault of `ascend_gui::fail` in runtime.h."""
    call, text = (read_text(words).decode(errors="replace") for _text in range(2))
    problems = {
        "/": _("an integer is divided by 0, or the quotient overflows."),
        "*": _("it reaches far outside the memory that was allocated."),
        "assert": _("this does not hold: {condition}").format(condition=text),
        "Trap": _("the kernel stopped itself."),
    }
    text = _("it is not emulated.") if text == "absent" else text
    return make(problems.get(call, text), call={"/": _("Division"), "*": _("A pointer")}.get(call, call))


def _in_cpp_words(error: KernelFault) -> KernelFault:
    """The emulator's advice names calls as Python spells them."""
    names = {each.run.__name__: each.name for each in INSTRUCTIONS.values() if each.owner or "_" in each.run.__name__}
    names = {python: cpp for python, cpp in names.items() if "_" in python or python in ("enque", "deque")}
    text = re.sub(r"(?<![\w/.])\w+\b(?![/.]\w)", lambda word: names.get(word[0], word[0]), str(error), flags=re.ASCII)
    error.args = (text + (quoted_line(error.source) if error.source else ""),)
    return error
