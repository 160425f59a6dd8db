// One chunk, which loads when the first of these is opened.

export { SaveCaseDialog } from "../cases/save-dialog.tsx";
export { MemoryDialog } from "../memory/mode-dialog.tsx";
export { DeleteFolderDialog, GroupDialog } from "../projects/folder-dialogs.tsx";
export { MoveDialog } from "../projects/move-dialog.tsx";
export { ProjectDialog } from "../projects/project-dialog.tsx";
export { AssignDialog, AudienceDialog } from "../together/dialogs.tsx";
export { DeleteTaskDialog, DirectoryDialog, RenameTaskDialog } from "./task-dialogs.tsx";
