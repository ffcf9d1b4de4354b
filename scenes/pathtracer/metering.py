"""Revises how a file is lit and exposed, from a small trial picture."""

import math
from typing import TYPE_CHECKING

import numpy as np

from engine.params import Settings

if TYPE_CHECKING:
    from scenes.pathtracer import PathTracer

_SIZE, _SAMPLES = (48, 36), 12
_MID_GREY = 0.2
_LEEWAY = 2.5  # stops within which a file's lights are taken as they are
_UNLIT = 0.01  # of the mean: a model that is nearly all darker than this shows only glints


def revise(scene: "PathTracer", chosen: Settings) -> Settings:
    model, params = scene.subject.model, scene.params
    picks_sky = model.environment is None and "environment" not in chosen
    picks_exposure = (
        model.environment is None and model.exposure is None and "exposure" not in chosen
    )
    if picks_exposure and params.exposure:  # it is the last thing to be settled
        return {}
    is_self_lit = bool(model.lights) or scene.lamp_radiance() > 0
    may_hide = params.hide_backs and any(mesh.material.hides_back for mesh in model.meshes)
    if not (picks_sky and may_hide) and not (is_self_lit and (picks_sky or picks_exposure)):
        return {}
    light, is_model = scene.trial(_SIZE, _SAMPLES)
    levels = light.max(axis=2)[is_model]
    if not len(levels):
        return {}

    has_no_sky = picks_sky and params.environment == "none"
    if has_no_sky and np.quantile(levels, 0.9) <= _UNLIT * levels.mean():
        scene.warn("its own lights leave it dark, so the studio's have been added")
        return {"environment": "studio"}
    if not np.quantile(levels, 0.75) and picks_sky and may_hide and not is_self_lit:
        return {"hide_backs": False}  # a room with only inner walls, which no light can enter

    level = levels.clip(max=np.quantile(levels, 0.95)).mean()
    if not (picks_exposure and is_self_lit and level):
        return {}
    stops = math.log2(_MID_GREY / level)
    # Under a sky, a dark picture is of a dark thing, and a bright one has to be blinding.
    if abs(stops) < _LEEWAY if params.environment == "none" else stops > -2 * _LEEWAY:
        return {}
    exposure = min(max(round(stops, 1), -64), 64)
    # So that a sky that is picked later can be seen beside such lights.
    return {"exposure": exposure} | ({"sky_strength": 2.0**-exposure} if has_no_sky else {})
