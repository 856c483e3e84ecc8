#!/bin/bash
# Turns the files that `make deb` installed in BUILD/deb/root into a package: deb.sh BUILD VERSION
set -euo pipefail
umask 022

scripts=$(cd "$(dirname "$0")" && pwd)
version=$2
architecture=$(dpkg --print-architecture)
package=lgd_${version}_$architecture.deb
cd "$1/deb"

binaries=(root/usr/bin/* root/usr/lib/*/liblgd.so.1)
strip --strip-unneeded --remove-section .comment "${binaries[@]}"
gzip -9n root/usr/share/man/man?/*

# dpkg-shlibdeps insists on a source package's control file.
mkdir debian root/DEBIAN
touch debian/control
libraries=$(dpkg-shlibdeps --warnings=0 -O "${binaries[@]}")
set_up="systemd | systemd-standalone-sysusers, systemd | systemd-standalone-tmpfiles"

cat >root/DEBIAN/control <<END
Package: lgd
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-$(id -un)} <${DEBEMAIL:-$(id -un)@localhost}>
Installed-Size: $(du -sk root | cut -f1)
Depends: ${libraries#shlibs:Depends=}, pocl-opencl-icd, $set_up
Suggests: bash-completion, link-grammar
Section: science
Priority: optional
Description: daemon that learns a grammar from raw text, on a GPU
 lgd learns word classes, parses and sections from text in any language, on an
 OpenCL GPU or on the CPU. The package holds the daemon and its systemd units,
 the lgctl command, and the C client library with its header.
END
echo /etc/lgd/lgd.json >root/DEBIAN/conffiles
echo "liblgd 1 lgd (>= $version)" >root/DEBIAN/shlibs
echo "activate-noawait ldconfig" >root/DEBIAN/triggers
for script in postinst prerm postrm; do
    install -m 755 "$scripts/$script.sh" "root/DEBIAN/$script"
done
(cd root && find usr -type f -exec md5sum {} + | sort -k 2) >root/DEBIAN/md5sums

dpkg-deb --root-owner-group -Zxz -z1 --build root "../$package" >/dev/null
echo "  DEB $1/$package"
