"""`python cut_off.py FILE WORDS…` is `streamlit WORDS…`, but a call to another host fails, and is noted in FILE."""

import sys
from pathlib import Path

from streamlit.web.cli import main


def stop_outgoing(event, arguments):
    address = arguments[1] if event == "socket.connect" else arguments if event == "socket.getaddrinfo" else None
    if isinstance(address, tuple) and address[0] not in ("127.0.0.1", "localhost", None):
        with log.open("a") as file:
            print(address[0], file=file)
        raise OSError("Cut off")


if __name__ == "__main__":
    log = Path(sys.argv.pop(1))
    sys.addaudithook(stop_outgoing)
    main(prog_name="streamlit")
