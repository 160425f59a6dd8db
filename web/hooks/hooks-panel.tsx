export default function Panel(): null {
  return null;
}
