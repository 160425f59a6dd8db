/** The build gives a picture as a data: address. A notification would otherwise wait for the network to bring it. */
declare module "*.png" {
  const address: string;
  export default address;
}
