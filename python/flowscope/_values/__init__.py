"""The codec: "Values" in docs/protocol.md. `tests/vectors.json` holds it and the engine's to each other.

A value comes back exactly as it was, and all of it but a pickle can be read without Python. The module of a
library's types is imported only when a value of that library is met.
"""
