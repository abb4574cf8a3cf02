#!/bin/bash
# Makes the volumes' FOLDERS in the export, or with ACTION=remove takes away those under TOP that are empty.
: "${ACTION:?}" "${TOP:?}"

make_folders() {
  mkdir -p "${FOLDERS[@]:?}" && chmod 777 "${FOLDERS[@]}"
}

if [ "$ACTION" = remove ]; then
  in_export find "$TOP" -maxdepth 1 -type d -empty -delete || true
else
  in_export make_folders >&2
fi
