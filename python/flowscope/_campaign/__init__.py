"""A campaign's own process: "Campaigns" in docs/protocol.md.

The campaign's async code runs on the main thread's event loop, and its plain code on threads beside it. The engine
sends whatever sets that code going in turns, and waits for the loop to be idle before the next.
"""
