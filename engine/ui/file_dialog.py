"""A file chooser inside the window. Native ones need helper programs that Linux may lack."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from imgui_bundle import ImVec2, imgui

from engine.ui import theme
from engine.ui.theme import em, printable
from engine.ui.widgets import begin_modal, button


class FileDialog:
    def __init__(self) -> None:
        self._folder = Path.cwd()
        self._wants_focus = False
        self._on_choice: Callable[[Path], None] | None = None

    @property
    def is_open(self) -> bool:
        return self._on_choice is not None

    def ask(
        self,
        verb: str,
        suffixes: Sequence[str],
        on_choice: Callable[[Path], None],
        suggested: Path | None = None,
    ) -> None:
        """With a `suggested` path the file is to be written, so replacing one needs a yes."""
        self._verb, self._suffixes, self._on_choice = verb, tuple(suffixes), on_choice
        self._name, self._is_saving = suggested.name if suggested else "", bool(suggested)
        self._warned_of: Path | None = None
        self._enter((self._folder / suggested).parent if suggested else self._folder)

    def cancel(self) -> None:
        self._on_choice = None

    def _enter(self, folder: Path) -> None:
        self._folder, self._message = folder, ""
        try:
            found = [
                (not os.path.isdir(entry), entry.name)
                for entry in os.scandir(folder)
                if not entry.name.startswith(".")
                and (os.path.isdir(entry) or entry.name.lower().endswith(self._suffixes))
            ]
        except OSError as error:
            found, self._message = [], str(error.strerror)
        self._entries = [(False, ".."), *sorted(found, key=lambda each: (each[0], each[1].lower()))]

    def draw(self) -> None:
        screen = imgui.get_io().display_size
        imgui.set_next_window_size(ImVec2(min(em(38), screen.x), min(em(30), screen.y)))
        if not begin_modal("files"):
            return
        imgui.text_unformatted(printable(str(self._folder)))
        self._draw_entries()
        imgui.set_next_item_width(-1)
        if imgui.is_window_appearing() or self._wants_focus:
            imgui.set_keyboard_focus_here()
        hint = "A name or a whole path: " + " ".join(self._suffixes)
        flags = imgui.InputTextFlags_.enter_returns_true
        is_entered, typed = imgui.input_text_with_hint("##name", hint, printable(self._name), flags)
        self._wants_focus = is_entered  # Enter drops the focus, and may be needed again
        if imgui.is_item_edited():
            self._name = typed
        if button(self._verb, width=em(6), is_lit=True) or is_entered:
            self._choose(typed if is_entered else self._name)
        imgui.same_line()
        if button("Cancel", width=em(6)) or imgui.is_key_pressed(imgui.Key.escape):
            self.cancel()
        imgui.same_line()
        imgui.text_colored(theme.WARNING, self._message)
        if not self.is_open:
            imgui.close_current_popup()
        imgui.end_popup()

    def _draw_entries(self) -> None:
        entries = self._entries
        imgui.begin_child("entries", ImVec2(0, -2 * imgui.get_frame_height_with_spacing()))
        clipper = imgui.ListClipper()
        clipper.begin(len(entries))
        while clipper.step():
            for index in range(clipper.display_start, clipper.display_end):
                is_file, name = entries[index]
                # The name is drawn apart, since imgui would read a '##' in a label as its own.
                flags = imgui.SelectableFlags_.allow_double_click
                if imgui.selectable(f"##{index}", name == self._name, flags)[0]:
                    if is_file:
                        self._name = name
                    if not is_file or imgui.is_mouse_double_clicked(imgui.MouseButton_.left):
                        self._choose(name)
                imgui.same_line()
                imgui.text_disabled(theme.FILE if is_file else theme.FOLDER)
                imgui.same_line(em(2))
                imgui.text_unformatted(printable(name))
        imgui.end_child()

    def _choose(self, name: str) -> None:
        path = Path(os.path.normpath(self._folder / os.path.expanduser(name)))
        if os.path.isdir(path):
            self._enter(path)
            return
        if self._is_saving and not path.suffix:
            path = path.with_suffix(self._suffixes[0])
        if self._is_saving and os.path.exists(path) and path != self._warned_of:
            self._warned_of, self._message = path, f"It exists. {self._verb} again to replace it."
        elif self._on_choice:
            on_choice, self._on_choice = self._on_choice, None
            on_choice(path)
