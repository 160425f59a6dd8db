const KB = 1024;
const MB = 1024 * KB;
const SECOND = 1000;
const MINUTE = 60 * SECOND;
const DAY = 24 * 60 * MINUTE;

/** Every bound that a user can meet. docs/limits.md describes each one. */
export const limits = {
  requestBytes: 2 * MB,
  promptCharacters: 250_000,
  setupCharacters: 100_000,
  variables: 200,
  variableCharacters: 8000,
  allowedHosts: 200,
  checks: 20,
  attachments: 10,
  attachmentBytes: 25 * MB,
  threadImageBytes: 30 * MB,
  queuedMessages: 50,
  pendingRequests: 10,
  requestCharacters: 128_000,
  waitingTasks: 64,
  checkCharacters: 2000,
  references: 50,

  projects: 500,
  groups: 100,
  projectDirectories: 20,
  searchCharacters: 200,
  unreadMarks: 200,
  pushDevices: 20,

  textFileBytes: 2 * MB,
  savedFileBytes: 25 * MB,
  directoryEntries: 10_000,
  watchedDirectories: 500,
  channels: 100,
  terminals: 8,
  terminalReplayBytes: 512 * KB,
  terminalBytesPerSecond: 4 * MB,
  unattendedTerminalMs: 30 * MINUTE,
  wakeMs: 15 * SECOND,

  entryCharacters: 32_000,
  pageEntries: 100,
  pageCharacters: 64_000,
  stretchCharacters: MB,
  viewerBacklogCharacters: 4 * MB,
  blobBytes: 100 * MB,
  buildLogCharacters: 16 * MB,
  codexLineBytes: 64 * MB,
  modelRequestBytes: 64 * MB,
  spoolBytes: 64 * MB,
  proxyConnections: 512,

  waitingLine: 10_000,
  standbys: 8,
  standbyIdleMs: 30 * MINUTE,
  taskIdleMs: 5 * MINUTE,
  defaultTurnSeconds: 2 * 60 * 60,
  longestTurnSeconds: 24 * 60 * 60,
  unusedUploadMs: 7 * DAY,
  buildMs: 60 * MINUTE,
  checkMs: 15 * MINUTE,
  remoteAnswerMs: 15 * SECOND,
  providerConnectMs: 10 * SECOND,
  providerAnswerMs: 2 * MINUTE,
  runnerSilenceMs: 2 * MINUTE,

  signInLinkMs: DAY,
  sessionMs: 30 * DAY,
} as const;
