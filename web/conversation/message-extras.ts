// What few messages have, as one part.
export { SentAttachments } from "../attachments/sent-attachments.tsx";
export { SentReferences } from "../attachments/sent-references.tsx";
export { Question } from "./items/questions.tsx";
