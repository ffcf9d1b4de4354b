"""A toy town on a river, seen through a tilted lens."""

from dataclasses import replace

from engine.formats.models.model import Model
from scenes.pathtracer.library.staging import camera_on
from scenes.pathtracer.library.town.country import build_country, plant_trees
from scenes.pathtracer.library.town.river import build_river
from scenes.pathtracer.library.town.site import Site
from scenes.pathtracer.library.town.streets import build_streets

_TRIANGLES = 1_000_000  # at the usual detail


def build(detail: float, seed: int) -> Model:
    site = Site(detail, seed)
    build_streets(site)
    build_river(site)
    build_country(site)
    plant_trees(site, round(_TRIANGLES * detail))
    camera = camera_on((-2.0, 4.0, 6.0), 30, 32, 240)
    # The plane of focus stands upright, so that the church is sharp from door to spire.
    lens = replace(camera, fov=26.0, aperture=4.2, tilt=-32.0, focus_point=(0.0, 3.0, -3.0))
    return Model(
        meshes=site.meshes(),
        cameras=[lens],
        environment="day",
        exposure=-0.2,
    )
