// Wine 8 lacks the keep-alive option that Node's own sockets use, which would fail every `fetch` in the tests.
require('node:net').Socket.prototype.setKeepAlive = function () {
  return this;
};
