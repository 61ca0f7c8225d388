#version 450
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 facing;

// It looks down z, with y up and no perspective.
void main() {
    facing = normal;
    gl_Position = vec4(position.x, -position.y, 0.5 - 0.5 * position.z, 1);
}
