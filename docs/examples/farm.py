"""Spreads a shot over a Dask cluster: farm.py walk.%04d.obj smooth.%04d.ply FIRST LAST [SCHEDULER]"""

import sys
from pathlib import Path

import osier
from dask.distributed import Client


def refine(frame: int, refiner: osier.Refiner, source: str, target: str) -> str:
    cage = osier.Mesh.read(source % frame)
    if not cage.same_tables(refiner.mesh):
        raise osier.InputError(f"{source % frame} differs from the first frame in more than positions")
    refiner.frame(cage.vertices, normals=True).write(target % frame)
    return target % frame


def main(source: str, target: str, first: str, last: str, scheduler: str | None = None) -> None:
    refiner = osier.Refiner(osier.Mesh.read(source % int(first)), level=3, threads=1)
    frames = [frame for frame in range(int(first), int(last) + 1) if not Path(target % frame).exists()]
    with Client(scheduler) if scheduler else Client(n_workers=2, dashboard_address=None) as client:
        shared = client.scatter(refiner, broadcast=True)  # each worker builds the tables once
        for path in client.gather(client.map(refine, frames, refiner=shared, source=source, target=target)):
            print(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
