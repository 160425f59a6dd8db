# Prints a tar archive of a layer's files. The arguments are tar's, and name them.
exec tar --create --directory /slipway/layer --sparse --numeric-owner --format posix \
  --pax-option 'exthdr.name=%d/PaxHeaders/%f,delete=atime,delete=ctime' --warning no-file-ignored "$@"
