#version 450
layout(location = 0) in vec3 facing;
layout(location = 0) out vec4 colour;

void main() { colour = vec4(0.5 + 0.5 * normalize(facing), 1); }
