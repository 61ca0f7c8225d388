"""Turns the C of the kernels' rules into GLSL at build time, so that no rule is written twice.

It knows the C that those headers use, and stops the build at anything else. docs/vulkan.md lists what it takes.
"""
