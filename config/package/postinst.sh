#!/bin/sh
# Makes the user and the spool, and starts lgd.service. The other units are left to the admin.
set -e
case $1 in configure | abort-upgrade | abort-remove) ;; *) exit 0 ;; esac

systemd-sysusers lgd.conf
systemd-tmpfiles --create lgd.conf

if command -v deb-systemd-helper >/dev/null && deb-systemd-helper --quiet was-enabled lgd.service
then
    deb-systemd-helper enable lgd.service >/dev/null
fi
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload
    # A daemon that cannot start says why in its journal, and must not block the package manager.
    deb-systemd-invoke restart lgd.service || true
    systemctl try-restart 'lgd@*.service' || true
fi
