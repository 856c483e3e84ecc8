#!/bin/sh
set -e
if [ "$1" = remove ] && [ -d /run/systemd/system ]; then
    systemctl stop lgd-spool.timer lgd-spool.service lgd.service 'lgd@*.service' || true
fi
