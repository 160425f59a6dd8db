# Makes a workspace's files those of another workspace's checkpoint. Ignored files stay as the snapshot has them.
source /slipway/scripts/store.sh
GIT_ALTERNATE_OBJECT_DIRECTORIES=/slipway/other-store/objects git read-tree --reset -u "$1"
