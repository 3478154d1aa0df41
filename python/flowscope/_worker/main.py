"""A worker that is a process of its own."""

import signal
import threading

from flowscope._link import Link, Message
from flowscope._process import listen, setup
from flowscope._worker.batches import Batches
from flowscope._worker.invoker import Invoker
from flowscope._worker.kept_sources import KeptSources
from flowscope._worker.provenance import Provenance
from flowscope._worker.worker import Worker

RETRY_INTERRUPT_SECONDS = 0.01


def serve(link: Link, hello: Message, sources: KeptSources) -> None:
    def interrupt(*_: object) -> None:
        if worker.attempt is None:
            return
        if link.sender == threading.get_ident():
            threading.Timer(RETRY_INTERRUPT_SECONDS, worker.attempt.interrupt).start()
        else:
            worker.attempt.raise_if_interruptible()

    if setup()["inBatchJob"]:
        # Slurm signals every process of a job. This one is to hear of it through its task's signal.
        signal.signal(signal.SIGTERM, lambda *_: None)
    invoker = Invoker(hello["run"]["dir"], on_interrupt=interrupt)
    worker = Worker(link, hello, setup()["root"], invoker, Provenance(sources), Batches.open(link, hello))
    listen(link, worker.receive)
    worker.serve()
