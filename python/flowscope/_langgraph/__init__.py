"""The driver of LangGraph: engine/graphs/driver.ts says what each of its methods and events means.

It invokes a copy of the user's graph with a checkpointer of ours, and holds each node in a callback before it
starts. Where to stop, and what an edit may do, is for the engine to say.
"""
