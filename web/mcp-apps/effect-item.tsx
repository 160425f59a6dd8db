export { GenericItem as default } from "../conversation/items/generic.tsx";
