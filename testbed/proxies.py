"""A company's proxy on loopback. Whatever host it is asked for, it connects to one loopback port."""

import select
import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


class _Handler(BaseRequestHandler):
    def handle(self):
        client, first = self.request, self.request.recv(65536)
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.site_port)) as site:
            if first.startswith(b"\x05"):
                client.sendall(b"\x05\x00")
                self.server.asked.append(b"SOCKS " + client.recv(65536))
                client.sendall(b"\x05\x00\x00\x01" + bytes(6))
            else:
                self.server.asked.append(first)
                if first.startswith(b"CONNECT"):
                    client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                else:
                    site.sendall(first)
            while True:
                [ready, *_], _, _ = select.select([client, site], [], [])
                if not (data := ready.recv(65536)):
                    return
                (site if ready is client else client).sendall(data)


@contextmanager
def company_proxy(site_port):
    """It speaks HTTP and SOCKS5. `asked` has the first request of each connection."""
    with ThreadingTCPServer(("127.0.0.1", 0), _Handler) as server:
        server.daemon_threads, server.site_port, server.asked = True, site_port, []
        server.address = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
