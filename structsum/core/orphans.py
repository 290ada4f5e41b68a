"""Keep a child process from outliving its parent, even one that was killed outright."""

import os
import threading
import time


def exit_with_parent(parent: int, poll_seconds: float) -> None:
    """End this process, whatever it is busy with, once the process `parent` is gone."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(poll_seconds)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
