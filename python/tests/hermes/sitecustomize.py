"""Keeps Hermes on loopback: not each of its look-ups of models and updates has a switch."""

import os
import sys


def stay_local(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host != "127.0.0.1":
        raise OSError("the tests use no network")


sys.addaudithook(stay_local)
# For the test of a broken installation.
sys.modules.update(dict.fromkeys(os.environ.get("MISSING_MODULES", "").split()))
