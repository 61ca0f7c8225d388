"""Reads and makes glTF files for the tests, with no code of Osier's."""

import base64
import json
import struct

import numpy as np

TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Glb(dict):
    """The JSON of a .glb file, with its data."""

    def __init__(self, path):
        data = path.read_bytes()
        magic, version, size, json_size = struct.unpack_from("<4s3I", data)
        assert (magic, version, size, json_size % 4, size % 4) == (b"glTF", 2, len(data), 0, 0)
        super().__init__(json.loads(data[20 : 20 + json_size]))
        self.data = data[28 + json_size :]

    def view(self, user):
        view = self["bufferViews"][user["bufferView"]]
        assert view["buffer"] == view.get("byteOffset", 0) % 4 == 0
        return self.data[view.get("byteOffset", 0) :][: view["byteLength"]]

    def array(self, index):
        a = self["accessors"][index]
        kind, width = np.dtype(TYPES[a["componentType"]]), WIDTHS[a["type"]]
        strides = self["bufferViews"][a["bufferView"]].get("byteStride", width * kind.itemsize), kind.itemsize
        values = np.ndarray((a["count"], width), kind, self.view(a), a.get("byteOffset", 0), strides)
        assert "min" not in a or np.allclose([a["min"], a["max"]], [values.min(0), values.max(0)], rtol=1e-7, atol=0)
        return values

    def corners(self, name, mesh=0, target=None):
        """An attribute at the corners of all of a mesh's triangles."""
        parts = self["meshes"][mesh]["primitives"]
        lists = [part["attributes"] if target is None else part["targets"][target] for part in parts]
        indices = [self.array(part["indices"]).reshape(-1, 3) for part in parts]
        return np.concatenate([self.array(own[name])[i] for own, i in zip(lists, indices, strict=True)])

    def image(self, texture):
        return self.view(self["images"][self["textures"][texture["index"]]["source"]])


class Asset(dict):
    """The JSON of a file that is being made, with one node that has mesh 0."""

    def __init__(self):
        super().__init__(asset={"version": "2.0"}, scenes=[{"nodes": [0]}], nodes=[{"mesh": 0}], meshes=[])
        self.update(accessors=[], bufferViews=[])
        self.data = b""

    def view(self, data, **fields):
        self["bufferViews"].append({"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data), **fields})
        self.data += data + bytes(-len(data) % 4)
        return len(self["bufferViews"]) - 1

    def add(self, values, component=5126, **fields):
        rows = np.array(values, TYPES[component]).reshape(len(values), -1)
        kind = next(name for name, width in WIDTHS.items() if width == rows.shape[1])
        accessor = {"bufferView": self.view(rows.tobytes()), "componentType": component, "count": len(rows)}
        self["accessors"].append(accessor | {"type": kind} | fields)
        return len(self["accessors"]) - 1

    def primitive(self, mesh=0, **attributes):
        """Triangles with no indices."""
        self["meshes"] += [{"primitives": []}] * (mesh == len(self["meshes"]))
        made = {name: self.add(rows, 5123 if "JOINTS" in name else 5126) for name, rows in attributes.items()}
        self["meshes"][mesh]["primitives"].append({"attributes": made})
        return self["meshes"][mesh]["primitives"][-1]

    def write(self, path, uri=None):
        buffer = {"byteLength": len(self.data)}
        if path.suffix == ".gltf":
            buffer["uri"] = uri or "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        text = json.dumps({"buffers": [buffer]} | self, indent=1).encode()
        if path.suffix == ".glb":
            text += b" " * (-len(text) % 4)
            header = struct.pack("<4s3I4s", b"glTF", 2, 28 + len(text) + len(self.data), len(text), b"JSON")
            text = header + text + struct.pack("<I4s", len(self.data), b"BIN") + self.data
        path.write_bytes(text)
        return path
