"""The baked strip of the artist's own character."""

import mammos_blender
from mammos_blender import Cast, Person
from mammos_blender.blender.bake.tweak_layer import add_tweaks
from tests.support.puppets import puppet
from tests.support.rooms import room
from tests.support.stage import add_mesh
from tests.support.things import stand


def test_a_slid_strip_is_named_with_its_frames(scene, addon):
    add_mesh(room())
    rig = puppet()
    cast = Cast((Person("Ann", (stand(0),), rig=rig.name),))
    mammos_blender.populate(cast)
    add_tweaks(rig)
    assert not mammos_blender.populate(cast).warnings
    rig.animation_data.nla_tracks[0].strips[0].frame_start_ui = 9
    (warning,) = mammos_blender.populate(cast).warnings
    assert warning.startswith('You had moved the motion strip of "Hero" to frames 9 to ')
