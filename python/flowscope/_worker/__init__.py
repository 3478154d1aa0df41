"""The Python worker: the far end of docs/protocol.md.

Users' code runs on the main thread, which many libraries need. Another thread reads the engine's messages.
A worker serves one import root, so that two folders may each have a `utils.py`.
"""
