"""The program that stands for a runner which is a function: it asks the waiting process to call it.

Its arguments are the descriptor of a socket to that process, and the runner's three paths.
"""

import json
import socket
import sys


def main() -> None:
    own, theirs = socket.socketpair()
    with socket.socket(fileno=int(sys.argv[1])) as requests, theirs:
        socket.send_fds(requests, [json.dumps(sys.argv[2:]).encode()], [theirs.fileno()])
    with own, own.makefile() as answer:
        status, words = json.load(answer)
    print(words)
    sys.exit(status)


if __name__ == "__main__":
    main()
