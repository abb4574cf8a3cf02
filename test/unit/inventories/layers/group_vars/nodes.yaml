unread: Ansible stops at the first extension that it finds.
