"""Runs inside Blender: installs the zip as a user would, and runs the cases whose names hold OSIER_CASES."""

import faulthandler
import importlib
import os
import sys
import time
import traceback
from pathlib import Path

import bpy

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parent))
support, *modules = map(importlib.import_module, ("support", "shapes", "editing", "scenes", "pictures"))

faulthandler.enable()
print("Blender", bpy.app.version_string)
support.enable(install=True)
passed = True
for module in modules:
    for name, case in vars(module).items():
        if name.startswith("case_") and os.environ.get("OSIER_CASES", "") in name:
            bpy.ops.wm.read_homefile(use_empty=True)
            start = time.process_time()
            try:
                case()
                print(f"ok {name}, {time.process_time() - start:.1f} s", flush=True)
            except Exception:
                print(f"FAILED {name}\n{traceback.format_exc()}", flush=True)
                passed = False
if passed:
    print("all cases passed")
