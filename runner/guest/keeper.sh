# Runs a step of keeper.ts.
exec /slipway/node/node --disable-warning=ExperimentalWarning /slipway/scripts/keeper.ts "$@"
