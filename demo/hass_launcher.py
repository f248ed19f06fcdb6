"""Run `hass` without its mDNS listener. This file runs in Home Assistant's environment.

Home Assistant's HTTP client opens UDP port 5353 on every interface, and no setting
stops it. A unicast zeroconf has no listener, and with loopback as the only adapter it
has no socket at all.
"""

import runpy
from functools import partialmethod

from zeroconf import Zeroconf

if __name__ == "__main__":
    Zeroconf.__init__ = partialmethod(Zeroconf.__init__, unicast=True)  # type: ignore[method-assign, assignment]
    runpy.run_module("homeassistant", run_name="__main__")
