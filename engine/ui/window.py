"""The operating system's window, with its GL context and its imgui context."""

import ctypes
from pathlib import Path

import glfw
from imgui_bundle import imgui

from engine.backends.gl import NEEDS_GL_43, GLDevice
from engine.backends.screen import Screen
from engine.device import Size
from engine.errors import UserError
from engine.formats.files import decode
from engine.ui import theme

_DEFAULT_SIZE = 1280, 720
_NO_DISPLAY = (
    "cannot open a window: there is no display. Run it on a desktop (on Linux, one with X11 or "
    "XWayland), or make pictures without a window: shaderarium render wave -o wave.png"
)


class Window:
    def __init__(self, size: Size | None) -> None:
        self._problem = ""
        glfw.set_error_callback(lambda _, message: setattr(self, "_problem", message))
        if not glfw.init() or glfw.get_platform() == glfw.PLATFORM_NULL:
            raise UserError(_NO_DISPLAY)
        glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, 4)
        glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, 3)
        glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
        glfw.window_hint(glfw.DEPTH_BITS, 0)
        glfw.window_hint(glfw.STENCIL_BITS, 0)
        glfw.window_hint(glfw.SCALE_TO_MONITOR, size is None)
        self.handle = glfw.create_window(*(size or _DEFAULT_SIZE), "Shaderarium", None, None)
        if not self.handle:
            glfw.terminate()
            raise UserError(f"{NEEDS_GL_43} ({self._problem})")
        glfw.make_context_current(self.handle)
        glfw.swap_interval(1)
        self.gl = GLDevice.of_current_window()
        self.screen = Screen(self.gl)

        self.dropped: list[Path] = []
        glfw.set_drop_callback(self.handle, lambda _, names: self.dropped.extend(map(Path, names)))
        self._modifiers = 0  # as of the latest key to go down
        glfw.set_key_callback(self.handle, self._note_modifiers)
        self._windowed: tuple[int, ...] | None = None
        self._scale = 0.0
        self._title = ""
        # In pixels, which on a HiDPI screen may be finer than imgui's units.
        self.size: Size = (0, 0)

        imgui.create_context()
        imgui.get_io().set_ini_filename("")
        theme.load_fonts()
        address = ctypes.cast(self.handle, ctypes.c_void_p).value
        assert address
        imgui.backends.glfw_init_for_opengl(address, True)
        imgui.backends.opengl3_init("#version 430")

    def _note_modifiers(self, _: object, key: int, code: int, action: int, modifiers: int) -> None:
        if action == glfw.PRESS:
            self._modifiers = modifiers

    @property
    def is_open(self) -> bool:
        return not glfw.window_should_close(self.handle)

    @property
    def is_full_screen(self) -> bool:
        return self._windowed is not None

    def begin_frame(self) -> bool:
        """False while minimised, when it waits for events instead of drawing."""
        self.gl.free_dropped()
        glfw.poll_events()
        self.size = glfw.get_framebuffer_size(self.handle)
        if glfw.get_window_attrib(self.handle, glfw.ICONIFIED) or 0 in self.size:
            glfw.wait_events_timeout(0.1)
            return False
        # Where window units are pixels, imgui has to do the enlarging.
        pixels_per_unit = self.size[0] / max(glfw.get_window_size(self.handle)[0], 1)
        scale = glfw.get_window_content_scale(self.handle)[0] / pixels_per_unit
        if scale != self._scale:
            theme.apply(scale)
            self._scale = scale
        imgui.backends.opengl3_new_frame()
        imgui.backends.glfw_new_frame()
        imgui.new_frame()
        # The window manager may swallow the release of Alt+F4, which would block every shortcut.
        imgui.get_io().key_alt &= bool(self._modifiers & glfw.MOD_ALT)
        return True

    def end_frame(self) -> None:
        imgui.render()
        imgui.backends.opengl3_render_draw_data(imgui.get_draw_data())
        glfw.swap_buffers(self.handle)

    def set_title(self, title: str) -> None:
        if title != self._title:
            glfw.set_window_title(self.handle, theme.printable(title))
            self._title = title

    def toggle_full_screen(self) -> None:
        if self._windowed:
            glfw.set_window_monitor(self.handle, None, *self._windowed, glfw.DONT_CARE)
            self._windowed = None
            return
        x, y = glfw.get_window_pos(self.handle)
        width, height = glfw.get_window_size(self.handle)

        def holds_window(monitor: object) -> bool:
            left, top, across, down = glfw.get_monitor_workarea(monitor)
            return bool(0 <= x + width / 2 - left < across and 0 <= y + height / 2 - top < down)

        if monitor := next(filter(holds_window, glfw.get_monitors()), glfw.get_primary_monitor()):
            mode = glfw.get_video_mode(monitor)
            glfw.set_window_monitor(self.handle, monitor, 0, 0, *mode.size, mode.refresh_rate)
            self._windowed = x, y, width, height

    def clipboard(self) -> str:
        return decode(glfw.get_clipboard_string(self.handle) or b"")

    def quit(self) -> None:
        glfw.set_window_should_close(self.handle, True)

    def stay_open(self) -> None:
        """Take back a request to close, and come into view to say why."""
        glfw.set_window_should_close(self.handle, False)
        if glfw.get_window_attrib(self.handle, glfw.ICONIFIED):
            glfw.restore_window(self.handle)
        glfw.focus_window(self.handle)

    def close(self) -> None:
        self.screen.close()
        imgui.backends.opengl3_shutdown()
        imgui.backends.glfw_shutdown()
        imgui.destroy_context()
        glfw.terminate()
