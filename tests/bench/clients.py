"""Crowds an endpoint until it is stopped. This is a program: clients.py PORT"""

import contextlib
import socket
import sys
import threading
import time

SLOW, EAGER = 64, 2
REQUEST = b"GET /metrics HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"


def scrape(port, size, pause):
    """Read 'size' bytes at a time, and come back when cut off."""
    while True:
        with contextlib.suppress(OSError), socket.socket() as client:
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, size)
            client.connect(("127.0.0.1", port))
            client.sendall(REQUEST)
            while client.recv(size):
                time.sleep(pause)
        time.sleep(pause)


def main(port):
    for size, pause in [(1024, 0.5)] * SLOW + [(1 << 20, 0)] * EAGER:
        threading.Thread(target=scrape, args=(port, size, pause)).start()
    print("crowding", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
