from pathlib import Path

import numpy as np

from engine.formats.pictures import read_picture, write_picture
from engine.ui.window import glfw
from tests.engine.ui.user import User


def scenario_filtering_a_photograph():
    user = User("wave")
    photograph = np.random.default_rng(0).integers(0, 256, (70, 90, 3), np.uint8)
    write_picture(Path("photo.png"), photograph)
    user.window.dropped += [Path("notes.bin"), Path("photo.png")]
    user.frames()
    assert (user.scene.name, user.scene.size) == ("filters", (90, 70))

    user.do("key", "2")
    assert (user.scene.params.stages, user.scene.size) == ("sharpen", (90, 70))
    user.click("switch-vignette")
    for _ in range(2):
        user.click("earlier-vignette")
    assert user.scene.params.stages.replace("-", "").count("vignette,sharpen") == 1
    user.click("alone-edges")
    assert user.scene.params.output == "edges"
    user.click("switch-sharpen")
    user.click("switch-vignette")
    assert user.scene.params.output == "composite"

    switch, earlier = user.place("switch-kernel"), user.place("earlier-kernel")
    user.drag(((3 * switch[0] + earlier[0]) / 4 + 20, switch[1]))  # its name, which unfolds it
    glfw.set_clipboard_string(user.window.handle, "1\t2\t3\n4\t5\t6\n7\t8\t9\n")
    user.click("kernel")
    user.do("key", "ctrl+a")
    user.do("key", "ctrl+v")
    user.do("key", "ctrl+Return")
    assert user.scene.params.kernel == "1 2 3; 4 5 6; 7 8 9"
    user.click("kernel")
    user.do("key", "ctrl+a")
    user.enter("1 2")
    user.enter("3 4")
    user.drag((100, 100))
    assert user.scene.params.kernel == "1 2; 3 4"

    user.drag((0.35 * 900, 200), (450, 210))
    assert user.scene.params.divider == 0.5
    assert user.screenshot()[25, 35].tolist() == photograph[2, 3].tolist()
    user.do("key", "z")
    assert np.isclose(user.scene.view.scale((900, 700)), 1)

    user.do("key", "ctrl+s")
    user.do("key", "Return")
    assert np.array_equal(read_picture(Path("photo-filtered.png")).samples, photograph)
    user.do("key", "1")
    user.player.save(Path("look.tif"))
    user.player.save(Path("photo.png").absolute())
    user.frames()
    assert not np.array_equal(read_picture(Path("look.tif")).samples, photograph)
    assert "it is the picture that was opened" in user.player.notice.text
    assert np.array_equal(read_picture(Path("photo.png")).samples, photograph)

    Path("glider.rle").write_text("bo$2bo$3o!")
    user.window.dropped += [Path("photo.png"), Path("glider.rle")]
    user.frames()
    assert user.scene.name == "life"
