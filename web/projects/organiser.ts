// One chunk, which loads when a mouse first enters the sidebar or a row's menu is opened.
export { allowDragging } from "./dragging.ts";
export { RowMenu } from "./row-menu.tsx";
