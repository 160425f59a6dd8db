# Gives an image the two settings files that every sandbox has. They stay ordinary files, which packages may change.
set -e
printf '%s\n' "$(</slipway/etc/profile)" >/etc/profile
printf '%s\n' "$(</slipway/etc/gitconfig)" >>/etc/gitconfig
