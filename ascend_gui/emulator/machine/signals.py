"""What the cores of a launch tell each other. Each signal carries what its senders knew to have finished."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from ascend_gui.emulator.machine.hazards.findings import Place
from ascend_gui.emulator.machine.teams import Role
from ascend_gui.tensors.dtypes import Array

Signal: TypeAlias = tuple[Array, Place | None]  # the clocks, and the call that set it if something must wait for it


class Signals:
    def __init__(self) -> None:
        self._inboxes: dict[Hashable, deque[Signal]] = defaultdict(deque)
        self._arrivals: dict[Hashable, dict[Role, deque[Signal]]] = defaultdict(dict)
        self.letters: dict[Role, deque[Any]] = defaultdict(deque)  # what else a core hands to another, by receiver

    def inbox(self, key: Hashable) -> deque[Signal]:
        return self._inboxes[key]

    def send(
        self,
        known: Array,
        flag: Hashable,
        sender: Role,
        senders: Sequence[Role],
        receivers: Sequence[Role],
        place: Place | None = None,
    ) -> None:
        """Once all the senders have sent it, the flag is in the inbox (core, flag) of each receiver."""
        arrivals = self._arrivals[flag, tuple(senders), tuple(receivers)]
        arrivals.setdefault(sender, deque()).append((known, place))
        if len(arrivals) == len(senders) and all(arrivals.values()):
            joined = reduce(np.maximum, (each.popleft()[0] for each in arrivals.values()))
            for receiver in receivers:
                self._inboxes[receiver.number, flag].append((joined, place))

    def unclaimed(self) -> Iterator[Place]:
        """The sets that nothing has waited for."""
        queues = [
            *self._inboxes.values(),
            *(each for arrivals in self._arrivals.values() for each in arrivals.values()),
        ]
        return (place for queue in queues for _known, place in queue if place)
