"""Python cells: see docs/python-notebooks.md.

`bridge` carries Jupyter's messages between the engine and `kernel`, which is the user's own ipykernel with a few
additions. They are two processes, so that a cell which holds the GIL can still be interrupted. What the messages mean
for a notebook is the engine's business.
"""
