"""A stand-in simulator: reads input.json, and writes the energy at that point to result.json."""

import json
import math
import sys
import time

with open("input.json", encoding="utf-8") as source:
    x = json.load(source)["x"]

# The solver never converges in this region, however often it is tried.
if 0.55 < x < 0.7:
    sys.exit(f"The solver did not converge at x = {x}.")

energy = (6 * x - 2) ** 2 * math.sin(12 * x - 4)
for step in range(1, 4 + int(x * 1000) % 5):
    time.sleep(0.03)
    print(f"step {step}: residual {10.0 ** -step:.0e}", flush=True)

with open("result.json", "w", encoding="utf-8") as target:
    json.dump({"energy": energy}, target)
