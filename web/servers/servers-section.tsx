export default function Section(): null {
  return null;
}
