"""hbsh, or a shell, on a real pseudo-terminal."""

import pexpect

from harness import lab


class Terminal(pexpect.spawn):
    def __init__(self, hbsh, *args, program=lab.HBSH, **variables):
        env = {**hbsh.env, "TERM": "xterm", "INPUTRC": "/dev/null", **variables}
        super().__init__(str(program), list(args), env=env, encoding="utf-8", timeout=60, dimensions=(40, 200))
        self.prompt = f"hbsh:{hbsh.cluster}> "
        self.delaybeforesend = None

    def run(self, keys, expected=None):
        self.send(keys)
        if expected:
            self.expect_exact(expected)
        self.expect_exact(self.prompt)

    def output(self):
        self.expect(pexpect.EOF)
        self.wait()
        return self.before.replace("\r\n", "\n")

    def leave(self, keys="exit\r"):
        self.send(keys)
        self.expect(pexpect.EOF)
        assert self.wait() == 0, self.before
