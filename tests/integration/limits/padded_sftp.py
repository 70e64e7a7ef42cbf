"""OpenSSH's SFTP server, with its answer about its limits padded to the size that the argument gives."""

import struct
import subprocess
import sys

EXTENDED_REPLY, LIMITS_SIZE = 201, 37

with subprocess.Popen(["/usr/lib/openssh/sftp-server"], stdout=subprocess.PIPE) as server:
    while head := server.stdout.read(4):
        answer = server.stdout.read(*struct.unpack(">I", head))
        if (answer[0], len(answer)) == (EXTENDED_REPLY, LIMITS_SIZE):
            answer = answer.ljust(int(sys.argv[1]), b"\0")
        sys.stdout.buffer.write(struct.pack(">I", len(answer)) + answer)
        sys.stdout.buffer.flush()
