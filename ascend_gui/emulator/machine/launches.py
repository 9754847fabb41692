"""One launch of a kernel: its cores, and what goes wrong among them as a whole."""

from collections import Counter, defaultdict
from itertools import groupby

from ascend_gui.emulator.machine.hazards.checker import CompilerSync
from ascend_gui.emulator.machine.hazards.findings import HazardKind, Hazards, Place
from ascend_gui.emulator.machine.hazards.global_races import GlobalRaces
from ascend_gui.emulator.machine.hazards.wording import spelt
from ascend_gui.emulator.machine.memory import Memory
from ascend_gui.emulator.machine.signals import Signals
from ascend_gui.emulator.machine.teams import Role
from ascend_gui.i18n import _


class Launch:
    """What the cores of one launch share."""

    def __init__(self, roles: list[Role], sync: CompilerSync, hazards: Hazards) -> None:
        self.roles, self.sync, self.hazards = roles, sync, hazards
        self.gm, self.signals = GlobalRaces(hazards), Signals()
        self.blocks = [list(members) for _block, members in groupby(roles, lambda role: role.block)]
        self.is_mixed = len(self.blocks[0]) > 1
        self.waiting: dict[int, Place] = {}  # by core
        self.is_stuck = False
        self.memories: dict[Role, dict[str, Memory]] = defaultdict(dict)
        self.ended: Counter[int] = Counter()  # how many cores of each block

    def finish(self) -> None:
        for place in () if self.is_stuck else self.signals.unclaimed():
            self.report_never_awaited(place, "CrossCoreWaitFlag")
        self.gm.release()

    def report_never_awaited(self, place: Place, wait: str) -> None:
        text = _("Nothing waits for the flag of {place}. It stays set, and can spoil the next kernel.")
        fix = _("Add its {wait}, or remove it.").format(wait=spelt(wait, place.source))
        self.hazards.report(HazardKind.FLAG, [place], lambda: (text.format(place=place.on_core), fix))

    def report_deadlock(self) -> None:
        self.is_stuck = True
        self.gm.hazards = Hazards()  # the races that follow would only be its echo
        places = list({place.source: place for place in reversed(self.waiting.values())}.values())[::-1]
        text = _("{waiting} of {cores} cores wait for ever, and the others have ended: {places}.")
        if len(self.waiting) == len(self.roles):
            text = _("Every core waits for ever: {places}.")
        waits = ", ".join(place.on_core for place in places)
        message = text.format(waiting=len(self.waiting), cores=len(self.roles), places=waits)
        fix = _("Give each wait its set. Every core must reach a barrier equally often, even one with no work.")
        self.hazards.report(HazardKind.DEADLOCK, places, lambda: (message, fix))
