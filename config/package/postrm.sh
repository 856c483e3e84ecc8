#!/bin/sh
# Even a purge keeps the models, the spool and the user who owns them.
set -e
if [ "$1" = purge ]; then
    rm -rf /var/cache/lgd
    rm -f /etc/systemd/system/timers.target.wants/lgd-spool.timer \
        /etc/systemd/system/multi-user.target.wants/lgd@*.service
    if command -v deb-systemd-helper >/dev/null; then
        deb-systemd-helper purge lgd.service >/dev/null
    fi
fi
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload || true
fi
