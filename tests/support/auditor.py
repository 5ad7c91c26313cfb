"""What force a motion needs at its root, by Bullet, which the solver does not use; and how much contacts explain."""

import warnings
from itertools import permutations

import numpy as np
import pybullet
from scipy.optimize import nnls
from scipy.spatial.transform import Rotation

from mammos_blender.body.kinematics import from_world
from mammos_blender.body.skeleton import BODY_JOINTS, PARENTS, pair
from mammos_blender.physics.anatomy import SEGMENTS, anatomy_of

GRAVITY = 9.81
AROUND = np.linspace(0, 2 * np.pi, 12, endpoint=False)


def _angles(rotations):
    """Three hinges for a ball joint, in the order that stays furthest from gimbal lock."""
    with warnings.catch_warnings(action="ignore"):  # about the orders that are not taken
        orders = {"".join(o): Rotation.from_matrix(rotations).as_euler("".join(o)) for o in permutations("XYZ")}
    order = min(orders, key=lambda each: np.abs(orders[each][:, 1]).max())
    return np.eye(3)[["XYZ".index(axis) for axis in order]], np.unwrap(orders[order], axis=0)


def _urdf(body, anatomy, hinges):
    def text(vector):
        return " ".join(map(str, vector))

    def link(name, mass=0.0, centre=(0, 0, 0), inertia=(0, 0, 0)):
        moments = 'ixx="{}" iyy="{}" izz="{}" ixy="0" ixz="0" iyz="0"'.format(*inertia)
        inertial = f'<origin xyz="{text(centre)}"/><mass value="{mass}"/><inertia {moments}/>'
        return f'<link name="{name}"><inertial>{inertial}</inertial></link>'

    def joint(kind, parent, child, offset, axis):
        where = f'<origin xyz="{text(offset)}"/><axis xyz="{text(axis)}"/>'
        where += '<limit lower="-99" upper="99" effort="0" velocity="0"/>'
        return f'<joint name="{child}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>{where}</joint>'

    parts, chain = [link("ground")], ["ground", "x", "y", "-1.2"]
    for parent, child, axis in zip(chain, chain[1:], np.eye(3), strict=False):
        parts += [link(child), joint("prismatic", parent, child, (0, 0, 0), axis)]
    for row, number in enumerate(SEGMENTS):
        chain = [f"{PARENTS[number]}.2", *(f"{number}.{hinge}" for hinge in range(3))]
        offset = (body.rest[number] - body.rest[PARENTS[number]]) * bool(number)
        solid = (anatomy.masses[row], anatomy.centres[row], anatomy.inertias[row])
        for hinge, axis in enumerate(hinges[row]):
            parts.append(link(chain[hinge + 1], *(solid if hinge == 2 else ())))
            parts.append(joint("revolute", *chain[hinge : hinge + 2], offset * (hinge == 0), axis))
    return "\n".join(['<robot name="person">', *parts, "</robot>"])  # Bullet cuts long lines


def root_wrenches(body, joints, fps, folder):
    """(T - 2, 6) in body weights: the force, and the moment about the pelvis, in all frames but the two ends."""
    anatomy, local = anatomy_of(body, 1), from_world(joints.orientations[:, :BODY_JOINTS])
    hinges, angles = zip(*(_angles(local[:, number]) for number in SEGMENTS), strict=True)
    (folder / "person.urdf").write_text(_urdf(body, anatomy, hinges))
    columns = dict(zip(("x", "y", "-1.2"), joints.positions[:, 0].T, strict=True))
    columns |= {f"{n}.{h}": each[:, h] for n, each in zip(SEGMENTS, angles, strict=True) for h in range(3)}
    pybullet.connect(pybullet.DIRECT)
    try:
        pybullet.setGravity(0, 0, -GRAVITY)
        flags = pybullet.URDF_USE_INERTIA_FROM_FILE
        person = pybullet.loadURDF(str(folder / "person.urdf"), useFixedBase=True, flags=flags)
        q = np.column_stack([columns[pybullet.getJointInfo(person, n)[1].decode()] for n in range(len(columns))])
        states = zip(q[1:-1], (q[2:] - q[:-2]) * fps / 2, np.diff(q, 2, axis=0) * fps**2, strict=True)
        efforts = np.array([pybullet.calculateInverseDynamics(person, *(x.tolist() for x in s))[:6] for s in states])
    finally:
        pybullet.disconnect()
    first, second = (Rotation.from_rotvec(np.outer(q[1:-1, 3 + n], hinges[0][n])) for n in range(2))
    axes = np.stack([first.apply(hinges[0][0]), first.apply(hinges[0][1]), (first * second).apply(hinges[0][2])], 1)
    moments = np.linalg.solve(axes, efforts[:, 3:, None])[..., 0]
    return np.column_stack([efforts[:, :3], moments]) / (anatomy.mass * GRAVITY)


def soles(body, joints):
    """(T, 12, 3) the heels, the balls and the tips of both shoes."""
    corners = []
    for ankle, ball in zip(pair("ankle"), pair("foot"), strict=True):
        forefoot = body.rest[ball, 1] - body.rest[ankle, 1]
        for joint, y in ((ankle, body.heel), (ball, 0), (ball, -body.toe - forefoot)):
            for x in (-0.045, 0.045):
                corners.append(
                    joints.positions[:, joint] + joints.orientations[:, joint] @ (x, y, -body.rest[joint, 2])
                )
    return np.stack(corners, 1)


def unexplained(wrench, pelvis, contacts, friction):
    """What is left of a wrench after the best forces inside the cones of some (point, normal) contacts."""
    edges = [np.zeros(6)]
    for point, normal in contacts:
        across = np.linalg.svd([normal])[2][1:]
        forces = normal + friction * np.column_stack([np.cos(AROUND), np.sin(AROUND)]) @ across
        edges += np.column_stack([forces, np.cross(point - pelvis, forces)]).tolist()
    return nnls(np.array(edges).T, wrench, maxiter=10_000)[1]
