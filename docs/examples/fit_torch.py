"""Fits a cage to a scan with faces, by its points and its normals: fit_torch.py meshes/mug.obj scan.ply fitted.obj"""

import sys

import osier
import torch

mesh, scan = osier.Mesh.read(sys.argv[1]), osier.Scan.read(sys.argv[2])
scan = scan.moved(osier.align(scan, mesh).matrix)
a, b, c = torch.tensor(scan.points[scan.triangles]).unbind(1)
points, normals = (a + b + c) / 3, torch.nn.functional.normalize(torch.cross(b - a, c - a, 1), eps=1e-30)

surface, start = osier.Surface(mesh), torch.tensor(mesh.vertices)
size = float((start.amax(0) - start.amin(0)).norm())
cage = start.clone().requires_grad_()
optimiser = torch.optim.Adam([cage], lr=0.002 * size)
schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 150)
everywhere = surface.sample(2000, start)
torch.manual_seed(0)
for step in range(150):
    if step % 5 == 0:  # pair other points of the scan with the surface as it now is
        chosen = torch.randint(len(points), (5000,))
        where = surface.nearest(points[chosen], cage)
    distance = ((surface(cage, *where) - points[chosen]) / size).square().sum(1).mean()
    turn = (surface.normals(cage, *where) - normals[chosen]).square().sum(1).mean()
    _, du, dv = surface((cage - start) / size, *everywhere, derivatives=1)  # this keeps the change smooth
    optimiser.zero_grad()
    (distance + 1e-5 * turn + 0.01 * (du.square() + dv.square()).sum(1).mean()).backward()
    optimiser.step()
    schedule.step()
mesh.replace(vertices=cage).write(sys.argv[3])
