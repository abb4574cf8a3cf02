#!/bin/bash
# Runs inside the host's image as it is built, after the sandbox's own last steps.
echo 'de_DE.UTF-8 UTF-8' >/etc/locale.gen
locale-gen
update-locale LANG=de_DE.UTF-8

useradd --create-home --shell /bin/bash tester
chmod 700 /home/tester
echo 'tester ALL=(ALL) NOPASSWD:ALL' >/etc/sudoers.d/tester
echo 'LABEL=work /srv/work ext4 defaults' >>/etc/fstab

systemctl enable first-login.service
# libvirt is installed, but does not run.
systemctl disable libvirtd.service libvirtd{,-ro,-admin}.socket libvirt-guests.service ufw.service
