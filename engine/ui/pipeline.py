"""The panel's parts for a demo that is a chain of stages: their list, and a histogram."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from imgui_bundle import ImVec2, imgui

from engine.device import Array
from engine.params import Param
from engine.stages import Stages
from engine.ui import theme
from engine.ui.player import Player
from engine.ui.theme import em
from engine.ui.widgets import button, title_of, tooltip

_BUTTON_WIDTH = 1.9  # in ems, as is the next
_HISTOGRAM_HEIGHT = 3.4
_MOST_LINES = 10
# Where bars overlap their light adds: this is the colour for each set of red, green and blue.
_MIXTURES = (0, 0xFF5A55D9, 0xFF6BB859, 0xFF5FB5C2, 0xFFE0854F, 0xFFBD6BB5, 0xFFB8B05A, 0xFFBFB8B3)


def draw_stages(
    player: Player,
    stages: Stages,
    parameters: Mapping[str, Sequence[Param]],
    draw_rows: Callable[[Sequence[Param]], None],
) -> None:
    """A row for each: a switch, a name that unfolds its parameters, arrows and an eye."""
    switches = stages.parse(getattr(player.runner.params, stages.parameter))
    order, whole = list(switches), player.runner.default_of(stages.viewer)
    viewed = getattr(player.runner.params, stages.viewer)
    width, gap = em(_BUTTON_WIDTH), em(0.2)

    def apply(changed: Mapping[str, bool]) -> None:
        player.update(**{stages.parameter: stages.spell(changed), stages.viewer: whole})

    imgui.separator()
    imgui.push_style_var(imgui.StyleVar_.item_spacing, ImVec2(gap, gap))
    for place, name in enumerate(order):
        buttons_at = imgui.get_cursor_pos_x() + imgui.get_content_region_avail().x
        buttons_at -= 3 * width + 2 * gap
        if imgui.checkbox(f"##switch-{name}", switches[name])[0]:
            apply(switches | {name: not switches[name]})
        imgui.same_line()
        is_active = name == viewed or (switches[name] and viewed == whole)
        is_unfolded = _name(name, is_active, can_unfold=bool(parameters[name]))
        tooltip(stages.purposes[name])
        imgui.same_line(buttons_at)
        for icon, way, other in (theme.UP, "Earlier", place - 1), (theme.DOWN, "Later", place + 1):
            imgui.begin_disabled(not 0 <= other < len(order))
            if button(f"{icon}##{way.lower()}-{name}", way, width):
                moved = order.copy()
                moved[place], moved[other] = order[other], name
                apply({each: switches[each] for each in moved})
            imgui.end_disabled()
            imgui.same_line()
        if button(f"{theme.EYE}##alone-{name}", "View it alone", width, is_lit=name == viewed):
            player.update(**{stages.viewer: whole if name == viewed else name})
        if is_unfolded:
            for declared in parameters[name]:
                if declared.glsl_type:
                    draw_rows([declared])
                else:
                    _table(declared, player)
            imgui.spacing()
    imgui.pop_style_var()
    imgui.spacing()


def _name(name: str, is_active: bool, can_unfold: bool) -> bool:
    flags = imgui.TreeNodeFlags_.no_tree_push_on_open | imgui.TreeNodeFlags_.frame_padding
    flags |= 0 if can_unfold else imgui.TreeNodeFlags_.leaf
    colour = imgui.Col_.text if is_active else imgui.Col_.text_disabled
    imgui.push_style_color(imgui.Col_.text, imgui.get_color_u32(colour))
    is_open = imgui.tree_node_ex(f"{title_of(name)}##stage-{name}", flags)
    imgui.pop_style_color()
    return is_open and can_unfold


def _table(declared: Param, player: Player) -> None:
    """Text with a line for each row. A field of one line would drop the tabs of pasted cells."""
    rows = getattr(player.runner.params, declared.name).replace("; ", "\n").replace(" ", "\t")
    lines = min(rows.count("\n") + 2, _MOST_LINES)
    size = ImVec2(-1, (lines + 0.5) * imgui.get_text_line_height())
    flags = imgui.InputTextFlags_.allow_tab_input
    text = imgui.input_text_multiline(f"##{declared.name}", rows, size, flags)[1]
    if imgui.is_item_deactivated_after_edit():
        player.update(**{declared.name: text})
    tooltip(f"{declared.help}. Ctrl+Enter or a click elsewhere applies it")


def draw_histogram(counts: Array) -> None:
    corner = imgui.get_cursor_screen_pos()
    size = ImVec2(imgui.get_content_region_avail().x, em(_HISTOGRAM_HEIGHT))
    imgui.dummy(size)
    tooltip("The result's red, green and blue, from black to white. Heights are square roots")
    pen = imgui.get_window_draw_list()
    pen.add_rect_filled(corner, corner + size, imgui.get_color_u32(imgui.Col_.frame_bg))
    # Clipped pixels pile up in the end bins, and would flatten the rest.
    heights = np.sqrt(counts / max(counts[:, 1:-1].max(), 1)).clip(0, 1).T
    edges = np.rint(np.linspace(corner.x, corner.x + size.x, len(heights) + 1)).tolist()
    tops = (corner.y + size.y * (1 - 0.95 * np.sort(heights))).tolist()
    for index, shortest_first in enumerate(np.argsort(heights).tolist()):
        mixture, bottom = 0b111, corner.y + size.y
        for channel, top in zip(shortest_first, tops[index], strict=True):
            bar = ImVec2(edges[index], top), ImVec2(edges[index + 1], bottom)
            pen.add_rect_filled(*bar, _MIXTURES[mixture])
            mixture, bottom = mixture ^ (1 << channel), top
