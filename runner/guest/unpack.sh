# Unpacks the tar archives on standard input, one after the other.
exec tar --extract --directory /slipway/layer --ignore-zeros --numeric-owner --same-permissions \
  --delay-directory-restore --warning no-timestamp "$@"
