"""Makes a scan to try the tools on: make_scan.py meshes/mug.obj scan.ply

It is the cage's surface, a little out of shape, with carving that the cage lacks, and lying at an angle.
"""

import sys

import numpy as np
import osier

cage = osier.Mesh.read(sys.argv[1])
x, y, z = cage.vertices.T
swollen = cage.replace(vertices=np.stack([x * (1 + 0.05 * np.sin(3 * y)), y, z], axis=1))
u, v = np.meshgrid(np.linspace(0, 1, 1024), np.linspace(1, 0, 1024))
carving = 0.012 * np.tanh(2 * np.sin(2 * np.pi * (12 * u + 9 * v)) * np.sin(2 * np.pi * (12 * u - 9 * v)))
points, faces = osier.displace(swollen, carving, level=5)
turn = np.array([[0.6, 0, 0.8], [0.8, 0, -0.6], [0, 1, 0]])
osier.Mesh(points @ turn.T + [2, 0.5, -1], faces).write(sys.argv[2])
