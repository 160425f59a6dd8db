#!/bin/sh
# Miniflare starts workerd through this script.
# setpriv: the kernel ends workerd with Node, even after kill -9, so that none lingers on the data directory.
# setsid: Ctrl-C does not reach it, so that the edge is still there while the runner shuts down.
exec setpriv --pdeathsig KILL setsid "$SLIPWAY_WORKERD" "$@"
