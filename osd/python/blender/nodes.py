"""The Geometry Nodes tree that applies Osier's weights, so that a frame needs no Python.

It reads two objects that `cache` makes. The *surface* is the subdivided mesh, and lacks only its positions. The *table*
is a mesh in name only, whose domains hold the arrays of `weights.Weights`:

    corners   the first stage
    points    the places, with the later stages
    edges     (vertex, face, 0) for each corner of the cage, and then (vertex count, edge count, -1)

If the incoming mesh is not the table's cage, it goes on as it came.
"""

from typing import Any

import bpy

from .weights import WIDTHS

MARK = "osier"  # the custom property that tells our trees from others
# Its values. Files keep their trees, so a new layout of the table needs new numbers.
SUBDIVIDES, MIXES, FOLLOWS = "weights 1", "mix 1", "cage"
TABLE, SURFACE, CAGE = "Table", "Surface", "Cage"  # inputs
PLACE = ".osier_place"  # an attribute of the surface
HAS_INTERFACE = bpy.app.version >= (4, 0, 0)


class _Builder:
    def __init__(self, name: str, mark: str, result: str = "Geometry", **inputs: str) -> None:
        """`result` and `inputs` give the sockets' types. The first input is always a geometry."""
        self.tree = tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
        tree[MARK] = mark
        sockets = [("OUTPUT", result, result), ("INPUT", "Geometry", "Geometry")]
        for side, label, kind in sockets + [("INPUT", *each) for each in inputs.items()]:
            if HAS_INTERFACE:
                socket = tree.interface.new_socket(label, in_out=side, socket_type=f"NodeSocket{kind}")
                socket.hide_in_modifier = label in (TABLE, SURFACE)
            else:
                (tree.inputs if side == "INPUT" else tree.outputs).new(f"NodeSocket{kind}", label)
        self.inputs = self.node("NodeGroupInput")

    def node(self, kind: str, *inputs: Any, **settings: Any) -> dict[str, Any]:
        """Gives the outputs by name. Inputs go by position, and settings that begin with a capital are inputs too."""
        node = self.tree.nodes.new(kind)
        node.location = 200 * (len(self.tree.nodes) // 6), -250 * (len(self.tree.nodes) % 6)
        for name in filter(str.islower, settings):
            setattr(node, name, settings[name])
        sockets = [socket for socket in node.inputs if socket.enabled]  # older nodes have a set for each data type
        named = [(socket, settings[socket.name]) for socket in sockets if socket.name in settings]
        for socket, value in [*zip(sockets, inputs, strict=False), *named]:
            for each in value if isinstance(value, list) else [value]:
                if isinstance(each, bpy.types.NodeSocket):
                    self.tree.links.new(each, socket)
                else:
                    socket.default_value = each
        return {socket.name: socket for socket in node.outputs if socket.enabled}

    def value(self, kind: str, *inputs: Any, **settings: Any) -> Any:
        return next(iter(self.node(kind, *inputs, **settings).values()))

    def geometry(self, name: str) -> Any:
        return self.node("GeometryNodeObjectInfo", self.inputs[name])["Geometry"]

    def attribute(self, name: Any, kind: str) -> Any:
        return self.value("GeometryNodeInputNamedAttribute", name, data_type=kind)

    def sample(self, geometry: Any, vector: Any, index: Any, domain: str = "POINT") -> Any:
        return self.value("GeometryNodeSampleIndex", geometry, vector, index, data_type="FLOAT_VECTOR", domain=domain)


def _mixing_tree() -> Any:
    """One step of a blend. A file holds a node that runs this in a fourth of the bytes of the nodes inside."""
    make = _Builder(".Osier Mix", MIXES, "Vector", Mean="Vector", Sources="String", Factors="String")
    source = make.attribute(make.inputs["Sources"], "INT")
    other = make.sample(make.inputs["Geometry"], make.value("GeometryNodeInputPosition"), source)
    mixed = make.attribute(make.inputs["Factors"], "FLOAT"), make.inputs["Mean"], other
    make.node("NodeGroupOutput", make.value("ShaderNodeMix", *mixed, data_type="VECTOR", clamp_factor=False))
    return make.tree


def _is_stale(make: _Builder, cage: Any, table: Any, index: Any) -> Any:
    """Above 0 unless the cage has the table's faces."""
    stored, counts = make.attribute("cage", "FLOAT_VECTOR"), make.node("GeometryNodeAttributeDomainSize", cage)

    def gap(at: Any, *expected: Any) -> Any:
        vectors = make.sample(table, stored, at, "EDGE"), make.value("ShaderNodeCombineXYZ", *expected)
        return make.value("ShaderNodeVectorMath", *vectors, operation="DISTANCE")

    corners = gap(index, make.value("GeometryNodeVertexOfCorner"), make.value("GeometryNodeFaceOfCorner"))
    total = make.node("GeometryNodeAttributeStatistic", cage, Attribute=corners, domain="CORNER")["Sum"]
    sizes = gap(counts["Face Corner Count"], counts["Point Count"], counts["Edge Count"], -1)
    return make.value("ShaderNodeMath", total, sizes, operation="ADD")


def _subdividing_tree() -> Any:
    make = _Builder("Osier", SUBDIVIDES, Table="Object", Surface="Object")
    parts = make.node("GeometryNodeSeparateComponents", make.inputs["Geometry"])
    cage, table = parts.pop("Mesh"), make.geometry(TABLE)
    position, index = make.value("GeometryNodeInputPosition"), make.value("GeometryNodeInputIndex")

    def blend(geometry: Any, prefix: str, width: int) -> Any:
        mean = make.sample(geometry, position, make.attribute(f"{prefix} sources 0", "INT"))
        for step in range(1, width):
            names = f"{prefix} sources {step}", f"{prefix} factors {step}"
            mean = make.value("GeometryNodeGroup", geometry, mean, *names, node_tree=tree(MIXES))
        return mean

    places, first = table, make.sample(table, blend(cage, "first", WIDTHS[0]), index, "CORNER")
    for stage, width in enumerate(WIDTHS):
        values = blend(places, "later", width) if stage else first
        places = make.value("GeometryNodeSetPosition", places, make.attribute(f"stage {stage}", "BOOLEAN"), values)

    moved = make.sample(places, position, make.attribute(PLACE, "INT"))
    surface = make.value("GeometryNodeSetPosition", make.geometry(SURFACE), Position=moved)
    surface = make.value("GeometryNodeRemoveAttribute", surface, Name=PLACE)
    mesh = make.value("GeometryNodeSwitch", _is_stale(make, cage, table, index), surface, cage, input_type="GEOMETRY")
    make.node("NodeGroupOutput", make.value("GeometryNodeJoinGeometry", [*parts.values(), mesh]))
    return make.tree


def _following_tree() -> Any:
    make = _Builder("Osier Cage", FOLLOWS, Cage="Object")
    make.node("NodeGroupOutput", make.geometry(CAGE))
    return make.tree


def tree(mark: str) -> Any:
    """The file's own tree of that kind, which all objects share."""
    found = next((tree for tree in bpy.data.node_groups if tree.get(MARK) == mark and not tree.library), None)
    return found or {SUBDIVIDES: _subdividing_tree, MIXES: _mixing_tree, FOLLOWS: _following_tree}[mark]()


def modifiers(item: Any, mark: str) -> list[Any]:
    """Those of the object's modifiers that run such a tree."""
    return [
        own for own in item.modifiers if own.type == "NODES" and own.node_group and own.node_group.get(MARK) == mark
    ]


def _identifier(modifier: Any, name: str) -> str:
    group = modifier.node_group
    return str((group.interface.items_tree if HAS_INTERFACE else group.inputs)[name].identifier)


def get_input(modifier: Any, name: str) -> Any:
    if hasattr(modifier, "properties"):  # older modifiers keep their inputs as custom properties
        return getattr(modifier.properties.inputs, _identifier(modifier, name)).value
    return modifier.get(_identifier(modifier, name))


def set_input(modifier: Any, name: str, item: Any) -> None:
    if get_input(modifier, name) == item:
        return
    if hasattr(modifier, "properties"):
        getattr(modifier.properties.inputs, _identifier(modifier, name)).value = item
    else:
        modifier[_identifier(modifier, name)] = item
        modifier.node_group = modifier.node_group  # has Blender look at the modifier's dependencies again
