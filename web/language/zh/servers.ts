export const servers = {
  Authorise: "授权",
  "Authorise again": "重新授权",
  "Authorise {name}": "授权 {name}",
  "You sign in at the server's provider and come back here. Its tokens never enter a sandbox.":
    "你将在该服务器的提供方登录，然后回到这里。它的令牌不会进入沙箱。",
  "Every task that has this server will use your authorisation.": "所有使用此服务器的任务都将使用你的授权。",
  "Use your own OAuth client": "使用你自己的 OAuth 客户端",
  "For a server that registers no clients itself. Its redirect address is {address}.":
    "用于不自行注册客户端的服务器。客户端的重定向地址是 {address}。",
  "OAuth scope": "OAuth 权限范围",
  "Empty takes what the server asks for.": "留空则使用服务器要求的范围。",
};
