"""The toolbar's chip, cores and kernel, which are remembered for each config."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QFileDialog, QSpinBox, QWidget

from ascend_gui.emulator.kernel.launch import MAX_CORES
from ascend_gui.emulator.machine.chips import MODELS, Chip
from ascend_gui.errors import EXPECTED, UserError, explain
from ascend_gui.i18n import _
from ascend_gui.window.state.settings import Settings
from ascend_gui.window.widgets.basics import captioned, tooltip
from ascend_gui.window.widgets.fields import select_on_click
from ascend_gui.workflows.configs.kernels import KERNEL_SUFFIXES, KernelName, kernels_in

_CHIPS = {chip.name: chip for chip in MODELS}
_MAX_REMEMBERED = 200


class LaunchBar(QObject):
    changed = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject, settings: Settings) -> None:
        super().__init__(parent)
        self.settings = settings
        self.config = Path()
        self.kernel: KernelName | None = None
        self._usual = ""
        self._offered: list[KernelName | None] = [None]
        self.chip_box = QComboBox(maxVisibleItems=20)
        self.chip_box.addItems([_("automatic"), *_CHIPS])
        self.cores_box = QSpinBox(minimum=0, maximum=MAX_CORES)
        self.cores_box.setKeyboardTracking(False)
        select_on_click(self.cores_box)
        self.cores_box.setSpecialValueText(_("auto"))
        self.cores_box.setFixedWidth(self.cores_box.fontMetrics().horizontalAdvance(_("auto") + "0") + 22)
        self.cores_box.setToolTip(
            _("Cores to run on. auto: 1 for your kernel, and the chip's for a built-in operator.")
        )
        self.kernel_box = QComboBox()
        for box, characters in ((self.chip_box, 10), (self.kernel_box, 11)):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setMinimumContentsLength(characters)
            box.view().setMinimumWidth(240)
        self.chip_box.currentIndexChanged.connect(self._remember)
        self.cores_box.valueChanged.connect(self._remember)
        self.kernel_box.activated.connect(self._pick_kernel)
        self._list_kernels()

    @property
    def chip(self) -> Chip | None:
        return _CHIPS.get(self.chip_box.currentText())

    @property
    def cores(self) -> int | None:
        return self.cores_box.value() or None

    def widgets(self) -> list[QWidget]:
        boxes = (_("Chip"), self.chip_box), (_("Cores"), self.cores_box), (_("Kernel"), self.kernel_box)
        return [captioned(*pair) for pair in boxes]

    def set_enabled(self, *, chip: bool, cores: bool, kernel: bool) -> None:
        for box, is_enabled in ((self.chip_box, chip), (self.cores_box, cores), (self.kernel_box, kernel)):
            box.setEnabled(is_enabled)

    def recall(self, config: Path) -> None:
        """Shows the last choices for this config, without emitting `changed`."""
        self.config = config
        launch = self._launches().get(str(config))
        chosen = launch if isinstance(launch, dict) else {}
        chip, cores, kernel = (str(chosen.get(key, "")) for key in ("chip", "cores", "kernel"))
        with QSignalBlocker(self.chip_box), QSignalBlocker(self.cores_box):
            self.chip_box.setCurrentIndex(max(self.chip_box.findText(chip), 0))
            self.cores_box.setValue(min(int(cores), MAX_CORES) if cores.isdecimal() else 0)
        self.kernel = None
        with suppress(UserError):
            self.kernel = KernelName.parse(kernel)
        self._list_kernels()

    def follow(self, config: Path, own: str) -> None:
        """The config may have been saved under another name, or may name a kernel itself."""
        if config != self.config:
            self.config = config
            self._store()
        self._usual = own
        self.kernel_box.setItemText(0, self._usual or _("built-in"))
        self._fit_kernel_box()

    def _fit_kernel_box(self) -> None:
        """As wide as its name, within limits: the golden's formula needs the rest of the toolbar."""
        width = self.kernel_box.fontMetrics().horizontalAdvance
        self.kernel_box.setMinimumContentsLength(
            min(max(width(self.kernel_box.currentText()) // width("X") + 2, 8), 15)
        )

    def choose_file(self) -> None:
        start = self.kernel.file if self.kernel else self.config.parent
        kinds = _("Kernels ({patterns})").format(patterns=" ".join(f"*{suffix}" for suffix in KERNEL_SUFFIXES))
        name, _filter = QFileDialog.getOpenFileName(self.kernel_box, _("Choose a kernel"), str(start), kinds)
        try:
            if name:
                self.use_file(Path(name))
        except EXPECTED as error:
            self.failed.emit(explain(error))
        self._list_kernels()

    def use_file(self, file: Path) -> None:
        """Chooses the file's first kernel, and offers the others. The file is read, not run."""
        if not (names := kernels_in(file)):
            raise UserError(_("{file} has no function to run. Choose another file.").format(file=file))
        self._use(KernelName(file.absolute(), names[0]))

    def _pick_kernel(self, row: int) -> None:
        if row < len(self._offered):
            self._use(self._offered[row])
        else:
            self.choose_file()

    def _use(self, kernel: KernelName | None) -> None:
        self.kernel = kernel
        self._list_kernels()
        self._remember()

    def _list_kernels(self) -> None:
        self._offered, box = [None], self.kernel_box
        if kernel := self.kernel:
            with suppress(*EXPECTED):  # Run will say what is wrong with the file
                self._offered += [kernel._replace(function=name) for name in kernels_in(kernel.file)]
            if kernel not in self._offered:
                self._offered.append(kernel)
        box.clear()
        box.addItems([self._usual or _("built-in"), *map(str, self._offered[1:]), _("Choose a file…")])
        box.setCurrentIndex(self._offered.index(kernel))
        self._fit_kernel_box()
        box.setToolTip(tooltip(f"{kernel.file}:{kernel.function}" if kernel else _("What Run runs.")))

    def _remember(self) -> None:
        self._store()
        self.changed.emit()

    def _store(self) -> None:
        launches, kernel = self._launches(), self.kernel
        chosen = {
            "chip": self.chip and self.chip.name,
            "cores": self.cores,
            "kernel": kernel and f"{kernel.file}:{kernel.function}",
        }
        launches.pop(str(self.config), None)
        if any(chosen.values()):
            launches[str(self.config)] = {key: value for key, value in chosen.items() if value}
        self.settings.update(launches=dict(list(launches.items())[-_MAX_REMEMBERED:]))

    def _launches(self) -> dict[str, object]:
        """The stored choices, by config. The latest come last."""
        return self.settings.get("launches", {})
