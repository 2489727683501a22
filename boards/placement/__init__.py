"""Places a packed ECP5 design, for nextpnr to route."""
