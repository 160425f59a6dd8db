/** Node's own WebSocket, which is closest to a browser's, with a token in place of the cookie. */
export function socketWithToken(token: string): typeof WebSocket {
  return class extends WebSocket {
    constructor(url: string | URL) {
      super(url, { headers: { authorization: `Bearer ${token}` } });
    }
  };
}
